variable "public" {
  description = "Whether the database is reachable from the internet. Another team decides."
  type        = bool
}

# Stands in for a database, so that the example needs no provider.
resource "terraform_data" "database" {
  input = {
    publicly_accessible = var.public
  }
}
