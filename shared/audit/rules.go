package audit

// The rules. Waivers name them, so they never change.
const (
	secretInConfig      = "secret_in_config"
	unboundedPermission = "unbounded_permission"
	deniedPermission    = "denied_permission"
	deniedProvider      = "denied_provider"
	ungatedFrontier     = "ungated_frontier"
	untrustedWrite      = "untrusted_write"
	overBudget          = "over_budget"
	unhandledError      = "unhandled_error"
	missingEvidence     = "missing_evidence"
	tooComplex          = "too_complex"

	rawValue             = "raw_value"
	undeclaredPermission = "undeclared_permission"
	unusedWaiver         = "unused_waiver"
)

// Blockers says what each rule that blocks activation finds.
var Blockers = map[string]string{
	secretInConfig:      "A secret is written in the definition",
	unboundedPermission: "A permission allows everything",
	deniedPermission:    "A permission is denied by policy",
	deniedProvider:      "A model's provider is forbidden by policy",
	ungatedFrontier:     "A frontier model can run without an approval",
	untrustedWrite:      "Untrusted data can reach a write unseen",
	overBudget:          "The expected cost is above a budget",
	unhandledError:      "Nothing says what follows when a call fails",
	missingEvidence:     "An output can deliver without required evidence",
	tooComplex:          "There are too many ways through the workflow to follow them all",
}
