# A person takes longer to answer than the speaker, and may give longer directions.
/**/agent:
  ros__parameters:
    answer_timeout: 120.0
    instruction_horizon: 24
