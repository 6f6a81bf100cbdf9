# Databases stay private, with three verdicts: deny fails, warn is undecided, silence passes.
#
# The plan JSON leaves an unknown value out of `after`, and flags it in `after_unknown`.
package main

path := ["input", "publicly_accessible"]

databases contains resource if {
	some resource in input.resource_changes
	resource.type == "terraform_data"
	some action in resource.change.actions
	action in {"create", "update"}
}

# A value is unknown when it, or anything that holds it, is flagged.
is_unknown(change) if {
	some depth in numbers.range(1, count(path))
	object.get(change.after_unknown, array.slice(path, 0, depth), false) == true
}

will_be_checked_again if count(input.unknown_inputs) > 0

deny contains message if {
	some resource in databases
	object.get(resource.change.after, path, false) == true
	message := sprintf("%s is public", [resource.address])
}

warn contains message if {
	will_be_checked_again
	some resource in databases
	is_unknown(resource.change)
	message := sprintf("%s is undecided until its inputs are bound", [resource.address])
}

# With nothing left to bind, this is the last look before the change.
deny contains message if {
	not will_be_checked_again
	some resource in databases
	is_unknown(resource.change)
	message := sprintf("%s is still undecided: apply what it depends on first", [resource.address])
}
