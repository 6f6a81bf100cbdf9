variable "cidr" { type = string }

resource "aws_vpc" "main" {
  cidr_block = var.cidr
  tags       = { team = "platform" }

  lifecycle {
    ignore_drift = [tags]
  }
}

output "id" { value = aws_vpc.main.id }
