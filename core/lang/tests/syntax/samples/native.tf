# Every construct of the native syntax, in forms that hcl-rs reads too.
variable "ports" {
  type    = list(object({ port = number, note = optional(string, "") }))
  default = [] // trailing comment
}

terraform {}
locals { one = 1 }

resource aws_instance "web" {
  /* between */ count = var.on && !var.off || var.n >= 2 ? 1 : 0
  sum     = -1 + 2 * (3 - 4) / 5 % 6 - 1.5e3
  größe-2 = "tab\t quote\" \u00e9 $${plain} %%{plain}"
  name    = "web-${var.env}-${lower("${var.a}x")}"
  choice  = "%{ if var.on ~} yes %{~ else }no%{ endif }"
  steps   = [a.b[0].c, a.0.b, a.*.b[1], a[*].b["k"], null, true]
  call    = provider::time::rfc3339_parse(max([1, 2]...))
  nested = merge(
    var.tags, # why
    {
      Name      = "web", "a b" : 2
      (var.key) = [for i, p in var.ports : p.port if i != 0]
    },
  )
  groups = { for p in var.ports : p.note => p.port... }
  script = <<-EOT
    #!/bin/sh
    %{ for p in var.ports ~}
      open ${p.port}
    %{ endfor ~}
  EOT

  lifecycle {
    ignore_changes = [tags["Name"]]
  }
}
