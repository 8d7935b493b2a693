name: ticket-triage
version: 1.0.0
description: Triages each new GitHub issue once with a local model, answers it, and asks a maintainer to decide
author: agentforge
license: MIT
category: development
tags: [github, issues, triage, schedule, local-model]
workflow: workflow.yaml
