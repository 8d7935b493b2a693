name: untyped
type: sequental
