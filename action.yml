name: bee-team review
description: Review a pull request, run the findings' checks, and post one review.
inputs:
  pull-request:
    description: The number of the pull request.
    default: ${{ github.event.pull_request.number }}
  anthropic-api-key:
    description: The key for Claude Code. Leave it out if the job's environment sets up a provider.
    default: ""
  github-token:
    description: The token with which gh reads the pull request and posts.
    default: ${{ github.token }}
  comment:
    description: 'Post the review. Needs "pull-requests: write".'
    default: "true"
  sarif:
    description: 'Upload the findings to code scanning. Needs "security-events: write" and "actions: read".'
    default: "false"
  fail-on:
    description: "The lowest severity that fails the job: critical, high, medium, low or none."
    default: high
  fail-on-proved:
    description: Count only findings that a check has proved.
    default: "false"
  quick:
    description: Run only the reviewer of correctness.
    default: "false"
  full:
    description: Read the whole change, also after an earlier review.
    default: "false"
  allowed-tools:
    description: The commands that reviewers and checks may run, as rules of Claude Code, such as Bash(pytest:*).
    default: ""
  timeout:
    description: The longest that the review may take, such as 20m.
    default: 30m
  claude-version:
    description: The version of Claude Code to install.
    default: latest
outputs:
  exit-code:
    description: 0 if nothing fails the job, 1 if a finding does, and 3 if the review is incomplete.
    value: ${{ steps.review.outputs.code }}
  sarif-file:
    description: The path of the findings as SARIF.
    value: ${{ runner.temp }}/bee-team.sarif
runs:
  using: composite
  steps:
    - name: Install bee-team and Claude Code
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        VERSION: ${{ inputs.claude-version }}
      run: |
        python3 -m venv bee-team
        bee-team/bin/pip install --quiet "$GITHUB_ACTION_PATH"
        npm install --silent --prefix bee-team "@anthropic-ai/claude-code@$VERSION"

    - name: Review
      id: review
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.github-token }}
        KEY: ${{ inputs.anthropic-api-key }}
        NUMBER: ${{ inputs.pull-request }}
        FAIL_ON: ${{ inputs.fail-on }}
        PROVED: ${{ inputs.fail-on-proved }}
        QUICK: ${{ inputs.quick }}
        FULL: ${{ inputs.full }}
        TOOLS: ${{ inputs.allowed-tools }}
        LIMIT: ${{ inputs.timeout }}
      run: |
        home="$RUNNER_TEMP/bee-team"
        if [ -n "$KEY" ]; then export ANTHROPIC_API_KEY="$KEY"; fi
        unset KEY
        flags=(--accept-cost --fail-on "$FAIL_ON" --timeout "$LIMIT" --claude "$home/node_modules/.bin/claude")
        flags+=(--format sarif --output "$home.sarif")
        if [ "$PROVED" = true ]; then flags+=(--fail-on-proved); fi
        if [ "$QUICK" = true ]; then flags+=(--quick); fi
        if [ "$FULL" = true ]; then flags+=(--full); fi
        if [ -n "$TOOLS" ]; then flags+=(-- --allowedTools "$TOOLS"); fi
        head=$(gh pr view "$NUMBER" --json headRefOid --jq .headRefOid)
        code=0
        "$home/bin/bee-team" run review "$NUMBER" "${flags[@]}" || code=$?
        printf 'code=%s\nhead=%s\n' "$code" "$head" >> "$GITHUB_OUTPUT"
        if [ -f "$home.sarif" ]; then
          echo "reported=true" >> "$GITHUB_OUTPUT"
          "$home/bin/bee-team" report >> "$GITHUB_STEP_SUMMARY"
        fi

    # GitHub asks for a minute's pause after a rate limit, and a second try posts nothing twice.
    - name: Comment
      if: inputs.comment == 'true' && steps.review.outputs.reported == 'true'
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.github-token }}
      run: |
        bee="$RUNNER_TEMP/bee-team/bin/bee-team"
        "$bee" comment || { sleep 60; "$bee" comment; }

    # An incomplete review is not uploaded: it would close alerts that no one looked at.
    - name: Upload to code scanning
      if: inputs.sarif == 'true' && (steps.review.outputs.code == '0' || steps.review.outputs.code == '1')
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/bee-team.sarif
        token: ${{ inputs.github-token }}
        ref: refs/pull/${{ inputs.pull-request }}/head
        sha: ${{ steps.review.outputs.head }}

    - name: Pass or fail
      shell: bash
      env:
        CODE: ${{ steps.review.outputs.code }}
      run: exit "$CODE"
