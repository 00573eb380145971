terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

variable "namespace" { type = string }
variable "owner" { type = string }

resource "kubernetes_service_account_v1" "deployer" {
  metadata {
    generate_name = "deployer-"
    namespace     = var.namespace
    labels        = { owner = var.owner }
  }
}

output "account" { value = kubernetes_service_account_v1.deployer.metadata[0].name }
