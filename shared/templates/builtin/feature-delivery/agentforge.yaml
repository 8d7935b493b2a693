# The servers start in this folder, and work on a clone in ./checkout. See README.md.
mcp_servers:
  github:
    transport: http
    url: https://api.githubcopilot.com/mcp/
    auth: {header: Authorization, value: "Bearer {{secret.GITHUB_TOKEN}}"}
    capabilities: [issue_read, create_pull_request, merge_pull_request, add_issue_comment]
    tools:
      issue_read: {permission: "github:read"}
      # These two answer only with what GitHub itself made: an address, and a commit's id.
      create_pull_request: {permission: "github:create", trust: trusted}
      merge_pull_request: {permission: "github:merge", trust: trusted}
      add_issue_comment: {permission: "github:comment"}

  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem@2026.8.31", checkout]
    capabilities: [list_directory, search_files, read_text_file, create_directory, write_file, edit_file, move_file]
    tools:
      list_directory: {permission: "checkout:read", cache: false} # other servers change the files too
      search_files: {permission: "checkout:read", cache: false}
      read_text_file: {permission: "checkout:read", cache: false}
      create_directory: {permission: "checkout:write", idempotent: true}
      write_file: {permission: "checkout:write", idempotent: true}
      edit_file: {permission: "checkout:write"}
      move_file: {permission: "checkout:write"}

  git:
    command: uvx
    args: [mcp-server-git@2026.10.19, --repository, checkout]
    capabilities: [git_add, git_diff_staged, git_commit]
    tools:
      git_add: {permission: "checkout:write", idempotent: true}
      git_diff_staged: {permission: "checkout:read"}
      git_commit: {permission: "checkout:commit"}

  checkout:
    command: uv
    args: [run, --script, checkout_server.py, checkout, make, test] # your test command follows the folder
    tools:
      start_branch: {permission: "checkout:write", idempotent: true}
      grep: {permission: "checkout:read", cache: false}
      remove_file: {permission: "checkout:write"}
      run_tests: {permission: "checkout:execute", idempotent: true}
      push: {permission: "github:push", idempotent: true, trust: trusted} # answers with a commit's id

  browser:
    command: npx
    args: [-y, "@playwright/mcp@0.0.86", --headless, --isolated]
    capabilities: [browser_navigate, browser_snapshot, browser_console_messages, browser_click, browser_type, browser_select_option, browser_press_key]
    tools:
      browser_navigate: {permission: "browser:use", idempotent: true}
      browser_snapshot: {permission: "browser:read", cache: false}
      browser_console_messages: {permission: "browser:read", cache: false}
      browser_click: {permission: "browser:use"}
      browser_type: {permission: "browser:use"}
      browser_select_option: {permission: "browser:use"}
      browser_press_key: {permission: "browser:use"}

# Nothing that writes to GitHub is waived.
policy:
  waivers:
    - rule: untrusted_write
      workflow: feature-delivery
      node: start_branch
      reason: The planner needs current code before anyone has approved. This only makes a local branch, and stashes leftovers.
    - rule: untrusted_write
      workflow: feature-delivery
      node: implement
      reason: It must read code and test output to edit code. A person approves its plan before, and its diff before any commit.
    - rule: untrusted_write
      workflow: feature-delivery
      node: browser_check
      reason: It must read a page to click on it. Its browser has no saved sign-ins, and a person approves the address with the plan.
