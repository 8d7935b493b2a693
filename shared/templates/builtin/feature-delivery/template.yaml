name: feature-delivery
version: 1.0.0
description: Takes a feature request from its GitHub issue to a merged pull request, with tests, a browser check and two approvals
author: agentforge
license: MIT
category: development
tags: [github, git, coding, review, approval]
workflow: workflow.yaml
