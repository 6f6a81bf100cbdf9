variable "size" { default = 2 }

variable "password" {
  default   = "an example"
  sensitive = true
}

module "net" {
  source   = "./net"
  for_each = { east = "10.0.0.0/16", "zürich" = "10.1.0.0/16" }
  cidr     = each.value
}

resource "null_resource" "hook" {
  count    = var.size
  triggers = { vpc = module.net["east"].id }
}

resource "terraform_data" "settings" {
  input = { password = var.password, ratio = 0.25, hooks = null_resource.hook[*].id, zones = toset(["a", "b"]) }

  lifecycle {
    postcondition {
      condition     = self.input.ratio < 1
      error_message = "A ratio is below one."
    }
  }
}

output "hooks" { value = length(null_resource.hook) }
