# For comparison (`--namespace naive`). An unknown value is absent, so this rule passes it without a word.
package naive

deny contains message if {
	some resource in input.resource_changes
	resource.change.after.input.publicly_accessible == true
	message := sprintf("%s is public", [resource.address])
}
