//! Files as people's editors save them give the same plan as clean ones.

use serde_json::{Value, json};

use crate::project::Project;

const FILES: [(&str, &str); 5] = [
    (
        "main.tf",
        "# Größe\nvariable \"größe\" {\n  type = number\n}\nvariable \"año\" {}\n\
         module \"café\" {\n  source = \"./módulo uno\"\n}\n\
         resource \"terraform_data\" \"crème\" {\n  input = [\n    \
         var.größe,\n    var.año,\n    module.café.名前,\n    local.a,\n  ]\n}\n",
    ),
    ("módulo uno/salida.tf", "output \"名前\" {\n  value = \"é\"\n}\n"),
    ("más.tf.json", "{\n  \"locals\": {\n    \"a\": \"${1 + 1}\"\n  }\n}\n"),
    ("terraform.tfvars", "  größe = 4 # cm\n"),
    ("año.auto.tfvars.json", "{\n  \"año\": \"nuevo\"\n}\n"),
];

fn saved(save: impl Fn(&str) -> String) -> Project {
    let project = Project::empty();
    FILES.iter().for_each(|(name, text)| project.write(&format!("mi carpeta ñ/{name}"), save(text)));
    project
}

fn changes(project: &Project) -> Value {
    project.ok("'-chdir=mi carpeta ñ' plan -out=../plán");
    project.json("show -json plán")["resource_changes"].take()
}

#[test]
fn marks_line_ends_and_tabs_change_nothing() {
    let clean = changes(&saved(str::to_owned));
    assert_eq!(clean[0]["change"]["after"]["input"], json!([4, "nuevo", "é", 2]));
    let ways: [fn(&str) -> String; 5] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace("  ", "\t").replace(" = ", "\t=\t"),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{}", text.trim_end().replace('\n', " \t\r\n")),
    ];
    for way in ways {
        assert_eq!(changes(&saved(way)), clean, "{:?}", way("a = 1\n"));
    }
}

#[test]
fn another_encoding_is_named() {
    for (name, text) in FILES {
        let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [utf16, b"# caf\xe9\n".to_vec()] {
            let project = saved(str::to_owned);
            project.write(&format!("mi carpeta ñ/{name}"), bytes);
            project.fails("'-chdir=mi carpeta ñ' plan", &format!("{name} is saved in another encoding"));
        }
    }
}

#[test]
fn a_statefile_survives_a_windows_editor() {
    let project = Project::applied(crate::project::GREETING);
    project.write("terraform.tfstate", format!("\u{feff}{}", project.read("terraform.tfstate").replace('\n', "\r\n")));
    project.run("plan -detailed-exitcode").exits(0);
    project.ok("apply -auto-approve -var word=again");
}

#[test]
fn show_names_both_kinds_that_a_foreign_file_is_not() {
    Project::new("locals {}").fails("show main.tf", "main.tf is not a statefile, nor a plan");
}
