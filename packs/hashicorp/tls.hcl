# Probing has no real key to give, so it cannot learn which changes replace a certificate.

resource "tls_cert_request" {
  replaces = {
    private_key_pem = "always"
  }
}

resource "tls_locally_signed_cert" {
  replaces = {
    allowed_uses          = "always"
    ca_cert_pem           = "always"
    ca_private_key_pem    = "always"
    cert_request_pem      = "always"
    is_ca_certificate     = "always"
    max_path_length       = "always"
    set_subject_key_id    = "always"
    validity_period_hours = "always"
  }
}

resource "tls_self_signed_cert" {
  replaces = {
    "subject.common_name"         = "always"
    "subject.country"             = "always"
    "subject.email_address"       = "always"
    "subject.locality"            = "always"
    "subject.organization"        = "always"
    "subject.organizational_unit" = "always"
    "subject.postal_code"         = "always"
    "subject.province"            = "always"
    "subject.serial_number"       = "always"
    "subject.street_address"      = "always"
    allowed_uses                  = "always"
    dns_names                     = "always"
    ip_addresses                  = "always"
    is_ca_certificate             = "always"
    max_path_length               = "always"
    private_key_pem               = "always"
    set_authority_key_id          = "always"
    set_subject_key_id            = "always"
    subject                       = "within"
    uris                          = "always"
    validity_period_hours         = "always"
  }
}
