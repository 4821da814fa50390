"""Which versions go live: the policy, approvals, rollouts in stages, and the record of decisions."""
