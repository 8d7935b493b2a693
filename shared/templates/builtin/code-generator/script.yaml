models:
  agent:
    - json:
        assumptions: [The items can be hashed.]
        language: Python
        code: |
          def unique(items):
              return list(dict.fromkeys(items))
        tests: |
          def test_unique():
              assert unique([2, 1, 2]) == [2, 1]
              assert unique([]) == []
        explanation: unique returns a new list with the first of each item.
      input_tokens: 330
      output_tokens: 90
