"""Rules in other languages: a child process that speaks JSON lines. docs/rule-protocol.md is the contract."""
