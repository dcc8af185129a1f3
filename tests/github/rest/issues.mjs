// Issues, and the comments, labels and events that pull requests share with them.
import { found } from '../model/values.mjs';
import { Reply, admits, chronological, newestFirst, paged, route } from './route.mjs';
import * as shapes from './shapes.mjs';

const allComments = (repo) => repo.issues.flatMap((issue) => issue.comments);

/** The permission depends on whether the number is an issue's or a pull request's. */
function permitted({ caller }, issue, level) {
  caller.require(`${issue.isPull ? 'pull_requests' : 'issues'}=${level}`);
}

function issueOf(call, level = 'read') {
  const issue = found(call.repo.issue(Number(call.params.issue_number)));
  permitted(call, issue, level);
  return issue;
}

function commentOf(call, level = 'read') {
  const comment = found(allComments(call.repo).find(({ id }) => id === Number(call.params.comment_id)));
  permitted(call, comment.issue, level);
  return comment;
}

export function react({ github, caller, body: { content } }, comment) {
  const before = comment.reactions.length;
  const { id, by, at } = comment.react(content, { by: caller.login });
  const body = { ...shapes.identity('REA', id), user: shapes.user(github, by), content, created_at: at };
  return new Reply(comment.reactions.length === before ? 200 : 201, body);
}

function listIssues(call) {
  const { state = 'open', labels } = call.query;
  const issues = call.repo.issues.filter(
    (issue) =>
      admits(state, issue.state, 'all') &&
      (labels?.split(',') ?? []).every((name) => issue.labels.includes(name)),
  );
  return paged(call, chronological(issues, call.query, 'desc'), shapes.issue);
}

const labelsOf = (issue) => issue.labels.map((name) => shapes.label(issue.repo, name));

export default [
  route('issues/list-for-repo', 'GET ~/issues', 'issues=read', listIssues),
  route('issues/list-comments-for-repo', 'GET ~/issues/comments', 'issues=read', (call) =>
    paged(call, chronological(allComments(call.repo), call.query), shapes.comment),
  ),
  route('issues/list-events-for-repo', 'GET ~/issues/events', 'issues=read', (call) =>
    paged(call, newestFirst(call.repo.events), (event) => ({
      ...shapes.issueEvent(event),
      issue: shapes.issue(event.issue),
    })),
  ),
  route('issues/get-comment', 'GET ~/issues/comments/{comment_id}', null, (call) =>
    shapes.comment(commentOf(call)),
  ),
  route('issues/update-comment', 'PATCH ~/issues/comments/{comment_id}', null, (call) =>
    shapes.comment(commentOf(call, 'write').edit(call.body.body, { by: call.caller.login })),
  ),
  route('reactions/create-for-issue-comment', 'POST ~/issues/comments/{comment_id}/reactions', null, (call) =>
    react(call, commentOf(call, 'write')),
  ),
  route('issues/get', 'GET ~/issues/{issue_number}', null, (call) => shapes.issue(issueOf(call))),
  route('issues/list-comments', 'GET ~/issues/{issue_number}/comments', null, (call) =>
    paged(call, chronological(issueOf(call).comments, call.query), shapes.comment),
  ),
  route('issues/create-comment', 'POST ~/issues/{issue_number}/comments', null, (call) => {
    const comment = issueOf(call, 'write').comment(call.body.body, { by: call.caller.login, viaApi: true });
    return new Reply(201, shapes.comment(comment));
  }),
  route('issues/list-events', 'GET ~/issues/{issue_number}/events', null, (call) => {
    const issue = issueOf(call);
    return paged(
      call,
      call.repo.events.filter((event) => event.issue === issue),
      shapes.issueEvent,
    );
  }),
  route('issues/list-labels-on-issue', 'GET ~/issues/{issue_number}/labels', null, (call) =>
    paged(call, labelsOf(issueOf(call)), (label) => label),
  ),
  route('issues/remove-label', 'DELETE ~/issues/{issue_number}/labels/{name}', null, (call) => {
    const issue = issueOf(call, 'write');
    issue.unlabel(call.params.name, { by: call.caller.login });
    return labelsOf(issue);
  }),
];
