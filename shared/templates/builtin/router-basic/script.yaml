# This template asks no model, so there is nothing to script.
models: {}
