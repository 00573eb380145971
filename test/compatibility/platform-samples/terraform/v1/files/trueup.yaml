version: 1
name: sample
resources:
  changed:
    type: terraform.workspace
    spec:
      inline: |
        variable "text" {}
        resource "terraform_data" "it" { input = var.text }
      values:
        text: after
  cut:
    type: terraform.workspace
    spec:
      inline: |
        variable "text" {}
        resource "terraform_data" "it" { input = var.text }
      values:
        text: made
