module "karpenter" {
  source       = "./terraform-aws-eks/modules/karpenter"
  cluster_name = "shop"
}
