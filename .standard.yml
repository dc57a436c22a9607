ruby_version: 3.1
ignore:
  - "pkg/**/*"
  # Being unusual is what these programs are for.
  - "test/scenarios/**/*":
      - Naming/ConstantName
      - Performance/UnfreezeString
      - Style/Alias
      - Style/EvalWithLocation
      - Style/GlobalVars
      - Style/InfiniteLoop
      - Style/MissingRespondToMissing
      - Style/RescueModifier
      - Style/RedundantParentheses
