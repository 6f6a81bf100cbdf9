// The configurations that are timed. Each takes a size, and gives its files by path.

const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const TAGS = 'locals {\n  tags = { team = "platform", env = "prod" }\n}\n';

/** Separate blocks in ten layers. Each reads two of the layer above. */
function blocks(size) {
  const width = Math.max(Math.floor(size / 10), 2);
  const block = (index) => {
    const [layer, column] = [Math.floor(index / width), index % width];
    const above = layer ? [column, (column + 1) % width].map((at) => (layer - 1) * width + at) : [];
    return `resource "terraform_data" "r${index}" {
  input = {
    cidr    = cidrsubnet("10.0.0.0/8", 20, ${index})
    tags    = merge(local.tags, { name = format("node-%05d", ${index}) })
    parents = [${above.map((at) => `terraform_data.r${at}.id`).join(", ")}]
  }
}
`;
  };
  return { "main.tf": TAGS + upTo(size).map(block).join("") };
}

/** One module under `for_each`, with ten instances in each. */
function modules(size) {
  // `range` gives at most 1,024 numbers.
  const pairs = `setproduct(range(${Math.ceil(size / 10_000)}), range(${Math.min(size / 10, 1000)}))`;
  return {
    "main.tf": `${TAGS}module "service" {
  source   = "./service"
  for_each = { for p in ${pairs} : "svc-\${p[0]}-\${p[1]}" => p[1] }
  name     = each.key
  tags     = local.tags
}
output "ids" { value = { for name, s in module.service : name => s.id } }
`,
    "service/main.tf": `variable "name" { type = string }
variable "tags" { type = map(string) }
resource "terraform_data" "group" { input = merge(var.tags, { name = var.name }) }
resource "terraform_data" "member" {
  count = 8
  input = { group = terraform_data.group.id, name = "\${var.name}-\${count.index}" }
}
resource "terraform_data" "front" { input = terraform_data.member[*].id }
output "id" { value = terraform_data.front.id }
`,
  };
}

const counted = (type, name, count, argument) =>
  `resource "${type}" "${name}" {\n  count = ${count}\n  ${argument}\n}\n`;

/** Two counted resources. Each instance of the second reads one of the first. */
const pairs = (size) => ({
  "main.tf":
    counted("terraform_data", "disk", size / 2, `input = "disk-\${count.index}"`) +
    counted("terraform_data", "host", size / 2, "input = terraform_data.disk[count.index].id"),
});

const provider = (size) => ({ "main.tf": counted("random_id", "key", size, "byte_length = 8") });

/** Terragrunt units of twenty instances, in a binary tree. */
function stack(size) {
  const module = `variable "parent" { type = string }
${counted("terraform_data", "part", 20, "triggers_replace = var.parent")}output "id" { value = terraform_data.part[0].id }
`;
  const below = (parent) => `dependency "up" {
  config_path  = "../unit${parent}"
  mock_outputs = { id = "mock" }
}
inputs = { parent = dependency.up.outputs.id }
`;
  const unit = (number) => [
    [`unit${number}/main.tf`, module],
    [`unit${number}/terragrunt.hcl`, number > 1 ? below(number >> 1) : 'inputs = { parent = "root" }\n'],
  ];
  return Object.fromEntries(upTo(size).flatMap((index) => unit(index + 1)));
}

export const SHAPES = { blocks, modules, pairs, provider, stack };
