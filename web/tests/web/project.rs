//! Adding, renaming and deleting files and folders.

use yuba_web::Project;

fn project() -> Project {
    let files = ["net/main.tf", "net/sub/a.tf", "network/main.tf"].map(|path| (path.to_owned(), path.to_owned()));
    Project { files: files.into(), added_folders: ["net/empty".to_owned()].into(), ..Project::default() }
}

#[test]
fn a_new_path_stays_inside_the_project_and_overwrites_nothing() {
    let project = project();
    for path in ["", " ", "/etc/a", "../a", "a/./b", "a//b", "a\\b", "net", "net/empty", "net/main.tf", "net/main.tf/a"]
    {
        assert!(project.free_path(path).is_err(), "{path:?} was accepted");
    }
    assert_eq!(project.free_path(" ne/ ").as_deref(), Ok("ne"));
    assert_eq!(project.free_path("net/出力.tf").as_deref(), Ok("net/出力.tf"));
}

#[test]
fn a_folder_takes_its_contents_along_but_not_its_namesakes() {
    let mut project = project();
    project.rename("net", "vpc");
    assert_eq!(project.folders().into_keys().collect::<Vec<_>>(), ["network", "vpc", "vpc/empty", "vpc/sub"]);
    assert_eq!(project.files["vpc/sub/a.tf"], "net/sub/a.tf");
    project.delete("vpc");
    project.delete("net");
    assert_eq!(project.folders().into_keys().collect::<Vec<_>>(), ["network"]);
}
