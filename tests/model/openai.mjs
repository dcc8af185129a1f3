/** @import OpenAI from 'openai' */
/** @import { Turn } from './turn.mjs' */
import { USAGE, prose } from './turn.mjs';

export const path = /^\/v1\/responses$/;

/** @param {Record<string, string | undefined>} headers */
export const keyOf = (headers) => headers.authorization?.replace('Bearer ', '');

/**
 * @param {Turn} turn
 * @returns {OpenAI.Responses.ResponseOutputItem}
 */
function item(turn) {
  if (turn.sh) {
    const args = JSON.stringify({ cmd: turn.sh });
    return { type: 'function_call', call_id: `call_${turn.id}`, name: 'exec_command', arguments: args };
  }
  return {
    type: 'message',
    id: `msg_${turn.id}`,
    role: 'assistant',
    status: 'completed',
    content: [{ type: 'output_text', text: prose(turn), annotations: [] }],
  };
}

/**
 * @param {Turn} turn
 * @returns {OpenAI.Responses.ResponseStreamEvent[]}
 */
export function events(turn) {
  /** @type {OpenAI.Responses.Response} */
  const response = {
    id: `resp_${turn.id}`,
    object: 'response',
    created_at: 0,
    model: turn.model,
    output: [],
    output_text: '',
    error: null,
    incomplete_details: null,
    instructions: null,
    metadata: null,
    parallel_tool_calls: false,
    temperature: null,
    top_p: null,
    tool_choice: 'auto',
    tools: [],
  };
  const usage = {
    input_tokens: USAGE.input + USAGE.cached,
    input_tokens_details: { cached_tokens: USAGE.cached, cache_write_tokens: 0 },
    output_tokens: USAGE.output,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: USAGE.input + USAGE.cached + USAGE.output,
  };
  return [
    { type: 'response.created', sequence_number: 0, response },
    { type: 'response.output_item.done', sequence_number: 1, output_index: 0, item: item(turn) },
    {
      type: 'response.completed',
      sequence_number: 2,
      response: { ...response, status: 'completed', output: [item(turn)], usage },
    },
  ];
}

/**
 * @param {number} status
 * @param {string} message
 * @returns {{error: OpenAI.ErrorObject}}
 */
export const error = (status, message) => ({
  error: { type: status === 429 ? 'rate_limit_error' : 'invalid_request_error', message, code: null, param: null },
});
