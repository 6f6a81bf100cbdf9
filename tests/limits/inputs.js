// Configurations that would run away, each with the error that refuses it; and long ones that must work.

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const output = (expression) => `output "o" {\n  value = ${expression}\n}\n`;
const main = (text) => ({ "main.tf": text });

/** `local.a0` is `first`, and each of the next is made from the one before. */
const grown = (count, first, next) =>
  `locals {\n  a0 = ${first}\n${lines(count, (n) => `  a${n + 1} = ${next(`local.a${n}`)}`)}\n}\n`;
const doubled = (first, next) => main(grown(200, first, next) + output("length(local.a200)"));
const WIDE = 'format("%100000s", "")';
/** 32 MB. */
const LARGE = grown(5, 'format("%1000000s", "")', (a) => `"\${${a}}\${${a}}"`);
const ALIASES = lines(11, (n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(10)}]`);

/** Modules `m0` to `mN`, each of which holds `calls` of the next. */
function nested(depth, calls) {
  const files = { [`m${depth}/main.tf`]: 'resource "terraform_data" "a" {}\n' };
  for (let n = 0; n < depth; n++) files[`m${n}/main.tf`] = calls(`../m${n + 1}`);
  return { ...main('module "top" {\n  source = "./m0"\n}\n'), ...files };
}
const call = (name, source, more = "") => `module "${name}" {\n  source = "${source}"\n  ${more}\n}\n`;

export const RUNAWAYS = {
  brackets: ["Nested too deeply", main(output(`${"[".repeat(100_000)}${"]".repeat(100_000)}`))],
  blocks: ["Nested too deeply", main("a {\n".repeat(100_000) + "}\n".repeat(100_000))],
  "JSON nesting": ["Nested too deeply", { "main.tf.json": `{"locals":{"a":${"[".repeat(100_000)}` }],
  "value nesting": ["nests too deeply", doubled("1", (a) => `[${a}]`)],
  operators: ["Too many operators", main(output(`1${" + 1".repeat(100_000)}`))],
  conditionals: ["Too many operators", main(output(`${"false ? 0 : ".repeat(100_000)}1`))],
  "a module that calls itself": ["calls itself", main(call("again", "./"))],
  "module depth": ["Too many modules", nested(100, (next) => call("a", next))],
  "module calls": ["Too many module", nested(40, (next) => call("a", next) + call("b", next))],
  "module instances": ["Too many instances", nested(8, (next) => call("a", next, "count = 100"))],
  count: ["Too many instances", main('resource "terraform_data" "a" {\n  count = 1e12\n}\n')],
  "count in many modules": [
    "Too many instances",
    {
      ...main(call("a", "./a", "count = 100000")),
      "a/main.tf": 'resource "terraform_data" "a" {\n  count = 100000\n}',
    },
  ],
  "a doubled string": ["too large", doubled('"x"', (a) => `"\${${a}}\${${a}}"`)],
  "a doubled tuple": ["too large", doubled("[1]", (a) => `[${a}, ${a}]`)],
  "a doubled list": ["limit", doubled("[1]", (a) => `concat(${a}, ${a})`)],
  "doubled JSON": ["limit", doubled('"x"', (a) => `jsonencode([${a}, ${a}])`)],
  "repeated Base64": ["limit", doubled('"x"', (a) => `base64encode(${a})`)],
  "many large strings": [
    "too large",
    main(`${LARGE}locals {\n${lines(100, (n) => `  b${n} = "${n}\${local.a5}"`)}\n}\n`),
  ],
  "a large string in many instances": [
    "too large",
    main(`${LARGE}resource "terraform_data" "a" {\n  count = 1000\n  input = local.a5\n}\n`),
  ],
  "large strings in loops": [
    "too large",
    main(LARGE + output("[for a in range(1000) : [for b in range(1000) : local.a5]]")),
  ],
  "large strings in a template": [
    "too large",
    main(LARGE + output(`"%{for a in range(1000)}%{for b in range(1000)}\${local.a5}%{endfor}%{endfor}"`)),
  ],
  "large strings that are thrown away": [
    "builds too much",
    main(LARGE + output(`[for a in range(1000) : "\${a}\${local.a5}" == ""]`)),
  ],
  "many large arguments": ["builds too much", main(output(`concat(${'[format("%30000000s", "")], '.repeat(100)})`))],
  "wide JSON": ["limit", main(output(`jsondecode("[\${replace(format("%5000000s", ""), " ", "1,")}1]")`))],
  "wide YAML": ["limit", main(output(`yamldecode("[\${replace(format("%5000000s", ""), " ", "1,")}1]")`))],
  setproduct: ["limit", main(output("setproduct(range(1000), range(1000), range(1000), range(1000))"))],
  indent: ["limit", main(output('indent(1e15, "a\\nb")'))],
  "format width": ["limit", main(output('format("%99999999999s", "")'))],
  "format precision": ["limit", main(output('format("%.99999999999f", 1)'))],
  replace: ["limit", main(output(`replace(${WIDE}, " ", ${WIDE})`))],
  split: ["limit", main(LARGE + output('length(split("", local.a5))'))],
  "YAML aliases": ["limit", main(output(`yamldecode(${JSON.stringify(`a0: &a0 x\n${ALIASES}`)})`))],
  loops: [
    "Too many iterations",
    main(`locals {\n  r = range(1000)\n}\n${output(`${"[for a in local.r : ".repeat(4)}1 if false]]]]`)}`),
  ],
  "dynamic blocks": [
    "Too many generated blocks",
    main(`resource "aws_s3_bucket_lifecycle_configuration" "a" {
  bucket = "a"
  dynamic "rule" {
    for_each = range(1000)
    content {
      id     = "a"
      status = "Enabled"
      dynamic "transition" {
        for_each = setproduct(range(1000), range(100))
        content { storage_class = "GLACIER" }
      }
    }
  }
}`),
  ],
  "a template that renders itself": [
    "limit",
    { ...main(output('templatefile("a.tftpl", {})')), "a.tftpl": `\${templatefile("a.tftpl", {})}` },
  ],
};

const LINKS = 10_000;
const resource = (n) =>
  `resource "terraform_data" "r${n}" { input = ${n ? `terraform_data.r${n - 1}.id` : '"start"'} }`;

/** Each with what its plan says. */
export const LONG = {
  resources: [/10000\s+to add/, main(lines(LINKS, resource))],
  locals: [/o\s+= 10000/, main(grown(LINKS, "0", (a) => `${a} + 1`) + output(`local.a${LINKS}`))],
  "unknown locals": [
    /o\s+= \(known after apply\)/,
    main(`${resource(0)}\n${grown(LINKS, "terraform_data.r0.id", (a) => `lower(${a})`)}${output(`local.a${LINKS}`)}`),
  ],
};
