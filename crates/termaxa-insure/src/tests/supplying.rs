//! A store whose supplier says what no honest one would.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_parse::{Call, Layout};
use termaxa_preview::{Access, Budget, Impact, Machine};

use crate::{Backup, Occasion, Omission, Result, Selection, Store, Supplier};

struct Scene {
    top: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scene {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        fs::create_dir_all(top.join("app/docs")).unwrap();
        fs::write(top.join("app/docs/__-name"), "text").unwrap();
        Self { top, _folder: folder }
    }

    fn store(&self) -> Store {
        let state = self.top.join("state");
        Store::open(&state.join("store"), &state, &self.top.join("app"))
    }

    /// Insures `rm -r docs`, with `honest` replaced by `forged` in every reply.
    fn insure(&self, honest: &'static str, forged: &'static str) -> Result<Option<Backup>> {
        let layout = Layout::new(&self.top, self.top.join("app"));
        let (questions, asked) =
            std::sync::mpsc::channel::<(Vec<u8>, std::sync::mpsc::Sender<_>)>();
        std::thread::spawn(move || {
            let machine = Machine::new(layout.clone());
            let budget = Budget::default();
            let project: &Path = layout.project.as_ref().unwrap();
            let plan = termaxa_parse::read(&Call::shell("rm -r docs"), project, &machine);
            let supplier = Supplier::new(layout.clone(), Instant::now());
            supplier.expect(termaxa_preview::preview(&plan, &machine, &budget, Access::Static));
            for (question, back) in asked {
                let mut reply = supplier.reply(&question);
                if let Some(at) = reply.windows(honest.len()).position(|it| it == honest.as_bytes())
                {
                    reply[at..at + forged.len()].copy_from_slice(forged.as_bytes());
                }
                back.send(reply).unwrap();
            }
        });
        let store = self.store().supplied_by(move |question| {
            let (back, reply) = std::sync::mpsc::channel();
            questions.send((question.to_vec(), back)).unwrap();
            Ok(reply.recv().unwrap())
        });
        store.insure(&Impact::default(), &Occasion::new("rm -r docs"), &Budget::default())
    }
}

#[test]
fn a_path_that_leaves_the_project_is_not_taken() {
    let scene = Scene::new();
    for forged in ["app/../x", "ppa/docs"] {
        let backup = scene.insure("app/docs", forged).unwrap().unwrap();
        assert_eq!((backup.files, backup.not_saved[0].why), (0, Omission::OutsideProject));
    }
    let error = scene.insure("__-name", "../name").unwrap_err();
    assert!(error.to_string().contains("in place of a name"), "{error}");
}

#[test]
fn a_file_comes_back_without_its_set_id_bits() {
    let scene = Scene::new();
    let file = scene.top.join("app/docs/__-name");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o6755)).unwrap();
    let backup = scene.insure("unsaid", "unsaid").unwrap().unwrap();
    fs::remove_dir_all(scene.top.join("app/docs")).unwrap();
    scene.store().plan_rollback(&backup, &Selection::default()).unwrap().apply().unwrap();
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o7777, 0o755);
}
