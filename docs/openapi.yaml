openapi: 3.1.0
info:
  title: ship
  version: "1"
  description: |
    Starts, reads and steers ship's sessions. A mission is a session that starts from a ticket.
    `/v1/sessions` covers both kinds, and `/v1/missions` only missions.
security:
  - token: []

paths:
  /v1/sessions: &collection
    get:
      summary: List, newest first
      parameters:
        - { name: status, in: query, schema: { type: string }, description: Statuses separated by commas. }
        - { name: repo, in: query, schema: { type: string }, description: "`owner/repo`, or `owner`." }
        - $ref: "#/components/parameters/q"
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 200, default: 50 } }
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items, next_cursor]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Summary" } }
                  next_cursor: { type: [string, "null"] }
        default: &error { $ref: "#/components/responses/Error" }
    post:
      summary: Start
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ref]
              properties:
                ref: { type: string, description: "A GitHub URL, or `owner/repo#12`." }
                deadline: { type: [string, "null"], description: "A PostgreSQL interval, such as `2h`." }
                options: { type: [object, "null"], description: "For a mission only, in ship.yml's shape." }
      responses:
        "200": { $ref: "#/components/responses/Session", description: It was live already, and is unchanged. }
        "201": { $ref: "#/components/responses/Session", description: It has started. }
        default: *error
  /v1/sessions/{id}:
    parameters: &id [$ref: "#/components/parameters/id"]
    get: &read
      summary: Read
      responses:
        "200": { $ref: "#/components/responses/Session" }
        default: *error
  /v1/sessions/{id}/iterations:
    parameters: *id
    get: &iterations
      summary: Read the timeline, newest first
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 200 } }
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items, next_cursor]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Iteration" } }
                  next_cursor: { type: [string, "null"] }
        default: *error
  /v1/sessions/{id}/artifacts/{kind}/{key}:
    parameters: *id
    get: &artifact
      summary: Read a log excerpt, an agent's output or diff, or another text that an iteration names
      parameters:
        - { name: kind, in: path, required: true, schema: { type: string } }
        - { name: key, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The text.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [kind, key, text]
                properties: { kind: { type: string }, key: { type: string }, text: { type: string } }
        default: *error
  /v1/sessions/{id}/resume:
    parameters: *id
    post: &resume
      summary: Go on after a pause or a hold
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                held_at:
                  type: [string, "null"]
                  format: date-time
                  description: The session's `held_at`, exactly as it was read. A later hold is then left in place.
      responses: &controlled
        "200":
          description: What happened.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [outcome, message, session]
                properties:
                  outcome: { enum: [paused, resumed, ended, instructed, unchanged] }
                  message: { type: string }
                  session: { $ref: "#/components/schemas/Session" }
        default: *error
  /v1/sessions/{id}/pause:
    parameters: *id
    post: &pause
      summary: Pause; the deadline keeps counting
      responses: *controlled
  /v1/sessions/{id}/stop:
    parameters: *id
    post: &stop
      summary: End for good, leaving the branch and the pull request
      responses: *controlled
  /v1/sessions/{id}/instructions:
    parameters: *id
    post: &instruct
      summary: Instruct the agent; at a hold, run the held stage again with this feedback
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [text]
              properties: { text: { type: string, minLength: 1 } }
      responses: *controlled
  /v1/sessions/{id}/agents-override:
    parameters: *id
    put: &override
      summary: Change the agents' settings for this session, per role and per field
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/Agents"
                - $ref: "#/components/schemas/WrappedAgents"
      responses:
        "200":
          description: The settings now in force.
          content: { application/json: { schema: { $ref: "#/components/schemas/WrappedAgents" } } }
        default: *error

  /v1/missions: *collection
  /v1/missions/{issueId}: { parameters: &issueId [$ref: "#/components/parameters/issueId"], get: *read }
  /v1/missions/{issueId}/iterations: { parameters: *issueId, get: *iterations }
  /v1/missions/{issueId}/artifacts/{kind}/{key}: { parameters: *issueId, get: *artifact }
  /v1/missions/{issueId}/resume: { parameters: *issueId, post: *resume }
  /v1/missions/{issueId}/pause: { parameters: *issueId, post: *pause }
  /v1/missions/{issueId}/stop: { parameters: *issueId, post: *stop }
  /v1/missions/{issueId}/instructions: { parameters: *issueId, post: *instruct }
  /v1/missions/{issueId}/agents-override: { parameters: *issueId, put: *override }

  /v1/follows:
    get:
      summary: The followed pull requests, and the follows that ended in the last day, by ref
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
        - { name: cursor, in: query, description: The last page's `next_cursor`., schema: { type: string } }
      responses:
        "200":
          description: A page of follows.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items, next_cursor]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Follow" } }
                  next_cursor: { type: [string, "null"] }
        default: *error
  /v1/follows/{ref}:
    parameters:
      - { name: ref, in: path, required: true, description: "A pull request, URL-encoded: owner%2Frepo%2312.", schema: { type: string } }
    put:
      summary: Keep ship on a pull request until it is merged or closed
      responses: &followed
        "200":
          description: What was done.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [outcome, message, follow]
                properties:
                  outcome: { enum: [followed, unfollowed, unchanged] }
                  message: { type: string }
                  follow: { oneOf: [$ref: "#/components/schemas/Follow", type: "null"] }
        default: *error
    delete:
      summary: Stop following, and end a session that the follow started
      responses: *followed
  /v1/questions:
    post:
      summary: Have an agent answer a question about a pull request or an issue; nothing is changed or posted
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ref, question]
              properties: { ref: { type: string }, question: { type: string, minLength: 1 } }
      responses:
        "201": &answer
          description: The question. Read it again until it has an `answer`, or its `status` is no longer `active`.
          content: { application/json: { schema: { $ref: "#/components/schemas/Answer" } } }
        default: *error
  /v1/questions/{id}:
    parameters: *id
    get:
      summary: Read a question and its answer
      responses: { "200": *answer, default: *error }

  /v1/board:
    get:
      summary: Sessions in four lanes, the latest change first
      parameters:
        - $ref: "#/components/parameters/q"
        - { name: limit, in: query, description: For each lane., schema: { type: integer, minimum: 1, maximum: 200, default: 25 } }
      responses:
        "200":
          description: The board. `finished` covers the last day, or seven in a search.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [runners, lanes]
                properties:
                  runners: { type: integer }
                  lanes:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [lane, total, items]
                      properties:
                        lane: { enum: [needs_you, running, waiting, finished] }
                        total: { type: integer }
                        items: { type: array, items: { $ref: "#/components/schemas/Summary" } }
        default: *error
  /v1/insights:
    get:
      summary: Outcomes and spend by UTC day, runs avoided, and the ten worst flakes
      parameters:
        - { name: days, in: query, schema: { type: integer, minimum: 1, maximum: 90, default: 30 } }
      responses:
        "200":
          description: The figures.
          content: { application/json: { schema: { $ref: "#/components/schemas/Insights" } } }
        default: *error
  /v1/token:
    get:
      summary: Say whose token this is
      responses:
        "200":
          description: Its holder, and where this runner's GitHub has its pages.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, role, github_url]
                properties:
                  name: { type: string }
                  role: { enum: [reader, operator] }
                  github_url: { type: string }
        default: *error
    delete:
      summary: Revoke this token
      responses:
        "200":
          description: It no longer works.
          content:
            application/json:
              schema: { type: object, required: [revoked], properties: { revoked: { const: true } } }
        default: *error
  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        "200": { description: The text format., content: { text/plain: { schema: { type: string } } } }
        default: *error
  /healthz:
    get:
      summary: Whether the runner reaches its database
      security: []
      responses:
        "200":
          description: It does.
          content:
            application/json:
              schema: { type: object, required: [status], properties: { status: { const: ok } } }
        default: *error
  /webhook:
    post:
      summary: Take a GitHub webhook of up to 25 MiB
      security: []
      parameters:
        - { name: X-Hub-Signature-256, in: header, required: true, schema: { type: string } }
        - { name: X-GitHub-Event, in: header, required: true, schema: { type: string } }
        - { name: X-GitHub-Delivery, in: header, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json: { schema: { type: object } }
          application/x-www-form-urlencoded:
            schema: { type: object, required: [payload], properties: { payload: { type: string } } }
      responses:
        "200": &woke
          description: It is committed. `woke` counts the sessions that it made due.
          content:
            application/json:
              schema: { type: object, required: [woke], properties: { woke: { type: integer } } }
        default: *error

  /webhook/linear:
    post:
      summary: Take a Linear webhook that is at most a minute old
      security: []
      parameters:
        - { name: Linear-Signature, in: header, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json: { schema: { type: object } }
      responses:
        "200": *woke
        default: *error

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: From `ship_create_token`. A change to a session needs the role `operator`.

  parameters:
    id:
      name: id
      in: path
      required: true
      schema: { type: string }
      description: &either A session id, or a URL-encoded ref such as `acme%2Fwidgets%2312` for its newest session.
    issueId: { name: issueId, in: path, required: true, schema: { type: string }, description: *either }
    cursor: { name: cursor, in: query, schema: { type: string }, description: The last page's `next_cursor`. }
    q:
      name: q
      in: query
      schema: { type: string }
      description: >-
        Text in the ref or the title, in any letter case. It covers live sessions and those of the
        last seven days, or all of them when `repo` names one repository.

  responses:
    Session:
      description: The session.
      content: { application/json: { schema: { $ref: "#/components/schemas/Session" } } }
    Error:
      description: >-
        400 bad input, 401 no working token or signature, 403 not allowed, 404 not found, 405 wrong method,
        409 the session has ended, 413 over a limit, 500 a fault, 503 try again.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [error]
            properties:
              error:
                type: object
                additionalProperties: false
                required: [code, message, hint]
                properties:
                  code: { type: string, description: "The status in words, such as `not_found`." }
                  message: { type: string }
                  hint: { type: string }

  schemas:
    Status:
      enum: [active, paused, ready_awaiting_human_merge, merged_externally, auto_merged, pr_closed,
             human_took_over, deadline_exceeded, aborted_by_user, done]
    Stage: { enum: [plan, build, ci, review, qa, accept] }
    Answer:
      type: object
      required: [id, ref, job, question, answer, problem, status, spent_usd]
      properties:
        id: { type: string, format: uuid }
        ref: { type: string }
        job: { enum: [ask, summarize, investigate, triage, rebase] }
        question: { type: [string, "null"] }
        answer: { type: [string, "null"], description: "Markdown, as the agent wrote it." }
        problem: { type: [string, "null"], description: Why there is no answer. }
        status: { $ref: "#/components/schemas/Status" }
        spent_usd: { type: number }
    SummaryFields:
      type: object
      required: [id, kind, ref, owner, repo, pr_number, issue_number, title, status, live, stage, diagnosis, label,
                 needs_person, headline, detail, next_step, hold_role, held_at, rounds, spent_usd, terminal_blocker_category,
                 created_by_user, created_at, updated_at, deadline_at, terminated_at, status_label, ending]
      properties:
        id: { type: string, format: uuid }
        kind: { enum: [pull_request, mission, errand, repair] }
        ref: { type: string }
        owner: { type: string }
        repo: { type: string }
        pr_number: { type: [integer, "null"] }
        issue_number: { type: [integer, "null"] }
        title: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        status_label: { type: string, description: The status in words. }
        ending: { enum: [success, failure, dropped, null], description: "Ready or merged; handed over or out of time; closed or aborted; still live." }
        live: { type: boolean }
        stage: { $ref: "#/components/schemas/Stage" }
        diagnosis: { type: string, description: The code of `ship_why`. }
        label: { type: string, description: The diagnosis in words. }
        needs_person: { type: boolean }
        headline: { type: string, description: What ship last decided. `detail` adds what it is doing or waiting for. }
        detail: { type: string }
        next_step: { type: string }
        hold_role: { enum: [planner, builder, reviewer, null] }
        held_at: { type: [string, "null"], format: date-time }
        rounds: { type: integer }
        spent_usd: { type: number }
        terminal_blocker_category: { type: [string, "null"] }
        created_by_user: { type: string }
        created_at: { type: string, format: date-time }
        updated_at: { type: string, format: date-time }
        deadline_at: { type: string, format: date-time }
        terminated_at: { type: [string, "null"], format: date-time }
    Summary: { $ref: "#/components/schemas/SummaryFields", unevaluatedProperties: false }
    Session:
      $ref: "#/components/schemas/SummaryFields"
      unevaluatedProperties: false
      required: [head_sha, base_ref, notes, warnings, pipeline, agents, iterations, results, agent_output]
      properties:
        head_sha: { type: string }
        base_ref: { type: string }
        notes: { type: array, items: { type: string } }
        warnings: { type: array, items: { type: string } }
        pipeline:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [stage, state]
            properties:
              stage: { $ref: "#/components/schemas/Stage" }
              state: { enum: [done, current, held, ended, ahead] }
        agents: { $ref: "#/components/schemas/Agents" }
        iterations: { type: integer, description: The number of the newest iteration. }
        results:
          type: object
          description: Each role's newest result.
          propertyNames: &roles { enum: [planner, builder, reviewer, qa] }
          additionalProperties:
            type: object
            required: [outcome, summary]
            properties: { outcome: { type: string }, summary: { type: string } }
        agent_output: { type: [string, "null"], description: The end of the running agent's output. }
    Agents:
      type: object
      propertyNames: *roles
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          checkpoint: { type: [boolean, "null"] }
          harness: { type: [string, "null"] }
          model: { type: [string, "null"] }
          prompt: { type: [string, "null"] }
    WrappedAgents:
      type: object
      additionalProperties: false
      required: [agents]
      properties: { agents: { $ref: "#/components/schemas/Agents" } }
    Iteration:
      type: object
      additionalProperties: false
      required: ["n", kind, verdict, next_action, status, summary, detail, head, actor, harness, cost_usd, cost_estimated, tokens,
                 started_at, finished_at, artifacts]
      properties:
        "n": { type: integer }
        kind: { type: string }
        verdict: { type: [string, "null"] }
        next_action: { type: [string, "null"] }
        status: { type: [string, "null"] }
        summary: { type: [string, "null"] }
        detail: { type: [string, "null"] }
        head: { type: [string, "null"] }
        actor: { type: [string, "null"] }
        harness: { type: [string, "null"] }
        cost_usd: { type: number }
        cost_estimated: { type: boolean }
        tokens: { type: [integer, "null"] }
        started_at: { type: string, format: date-time }
        finished_at: { type: [string, "null"], format: date-time }
        artifacts:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [kind, key]
            properties: { kind: { type: string }, key: { type: string } }
    Follow:
      type: object
      additionalProperties: false
      required: [ref, standing, diagnosis, needs_person, detail, next_step, intent_id]
      properties:
        ref: { type: string }
        title: { type: string }
        standing: { enum: [working, watching, waiting-for-quiet, held, merged, closed, unfollowed, unmatched] }
        diagnosis: { type: string }
        needs_person: { type: boolean }
        detail: { type: string }
        next_step: { type: string }
        intent_id: { type: string, description: The newest session. }
        sessions: { type: integer }
        spent_usd: { type: number, description: By all of them. }
        owner: { type: string }
        repo: { type: string }
        pr_number: { type: integer }
        created_by_user: { type: string, description: "Who asked, or ship.yml for a rule." }
        created_at: { type: string }
        ended_at: { type: [string, "null"] }
    Insights:
      type: object
      additionalProperties: false
      required: [days, savings, flakes]
      properties:
        days:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [day, outcomes, spent_usd, agent_runs]
            properties:
              day: { type: string, format: date }
              outcomes:
                type: object
                propertyNames: { $ref: "#/components/schemas/Status" }
                additionalProperties: { type: integer }
              spent_usd: { type: number }
              agent_runs: { type: integer }
        savings:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [reason, runs_avoided]
            properties: { reason: { type: string }, runs_avoided: { type: integer } }
        flakes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [owner, repo, check_name, signature, times, last_seen_at]
            properties:
              owner: { type: string }
              repo: { type: string }
              check_name: { type: string }
              signature: { type: string }
              times: { type: integer }
              last_seen_at: { type: string, format: date-time }
