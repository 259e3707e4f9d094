//! Signals, standard streams, links and limits.

use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::Desk;

fn send(signal: &str, child: &Child) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

impl Desk {
    fn with_model() -> Self {
        let desk = Self::new();
        desk.run("generate circle --points 200 --noise 0.01 -o t.csv");
        desk.run("fit t.csv -o m");
        desk
    }

    /// Starts a command with an open pipe for its input, and waits until it has begun its output.
    fn start(&self, setup: &str, words: &str) -> Child {
        let (mut shell, before) = (Command::new("sh"), self.file_count());
        shell.args(["-c", &format!("{setup}; exec \"$0\" {words}"), env!("CARGO_BIN_EXE_atlas")]);
        let mut child =
            shell.current_dir(&self.0).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        // The unfinished output appears once the signal handler is in place.
        while self.file_count() == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        child
    }
}

#[test]
fn a_signal_ends_a_command_that_works_or_waits_and_leaves_no_file() {
    let desk = Desk::with_model();
    desk.run("generate swiss-roll --points 200000 --noise 0.5 -o roll.npy");
    desk.write("out.csv", "old");
    let slow = "fit roll.npy --recipe paper --exhaustive --proposals 5000";
    for words in [slow, "fit -", "path m - --from 1 --to 2", "score m -", "unwrap -", "mocap fit -"]
    {
        for (signal, status) in [("INT", 130), ("TERM", 143)] {
            let mut child = desk.start(":", &format!("{words} -o out.csv"));
            // Waiting for the child would close its input.
            let _input = child.stdin.take();
            send(signal, &child);
            assert_eq!(child.wait().unwrap().code(), Some(status), "{words}");
            assert_eq!((desk.file_count(), desk.read("out.csv").as_str()), (4, "old"), "{words}");
        }
    }
}

#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let desk = Desk::with_model();
    let mut child = desk.start("trap '' HUP", "fit - -o again");
    send("HUP", &child);
    child.stdin.take().unwrap().write_all(desk.read("t.csv").as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(desk.run("info again"), desk.run("info m"));
}

#[test]
fn standard_output_has_many_names_and_is_appended_to() {
    let desk = Desk::with_model();
    let charts = desk.run("charts m");
    symlink("/dev/stdout", desk.0.path().join("link.npy")).unwrap();
    for words in [
        "-o - >>log",
        "-o /dev/stdout >>log",
        "-o /proc/self/fd/1 >>log",
        "-o /dev/fd/3 3>>log",
        "-o /dev/stderr 2>>log",
    ] {
        desk.write("log", "old\n");
        assert!(desk.limited(":", &format!("charts m -q {words}")).0, "{words}");
        assert_eq!(desk.read("log"), format!("old\n{charts}"), "{words}");
    }
    let bytes = |name: &str| std::fs::read(desk.0.path().join(name)).unwrap();
    desk.run("charts m -o charts.npy");
    assert_eq!(desk.command("charts m -o link.npy").output().unwrap().stdout, bytes("charts.npy"));
    assert_eq!(desk.command("fit t.csv -o -").output().unwrap().stdout, bytes("m"));
    assert!(desk.limited(":", "fit - -o - <t.csv | \"$0\" info -").0);
    assert!(desk.run("report m t.csv -o -").contains("</html>"));
    assert!(!desk.0.path().join("-").exists());

    desk.assert_fails("fit t.csv -o - --json", 2, "--json takes standard output");
    desk.assert_fails("generate circle --truth /dev/stdout", 2, "only one result");
    assert!(desk.limited(":", "denoise m t.csv >>t.csv").1.contains("would overwrite"));
}

#[test]
fn links_and_permissions_are_respected_as_cp_does() {
    let desk = Desk::with_model();
    let path = |name: &str| desk.0.path().join(name);
    symlink("absent.csv", path("link.csv")).unwrap();
    desk.assert_fails("charts m -o link.csv", 1, "link to a file that does not exist");
    desk.write("absent.csv", "old");
    desk.run("charts m -o link.csv");
    assert!(path("link.csv").is_symlink() && desk.read("absent.csv").starts_with("chart"));

    desk.write("kept.csv", "old");
    std::fs::set_permissions(path("kept.csv"), PermissionsExt::from_mode(0o444)).unwrap();
    std::fs::set_permissions(&desk.0, PermissionsExt::from_mode(0o777)).unwrap();
    // Root may write any file, and another user may be unable to reach the build folder.
    let mut command = desk.command("generate circle -o kept.csv");
    if path("m").metadata().unwrap().uid() == 0 {
        assert!(
            Command::new("cp")
                .arg(command.get_program())
                .arg(path("atlas"))
                .status()
                .unwrap()
                .success()
        );
        command = Command::new(path("atlas"));
        command.args(["generate", "circle", "-o", "kept.csv"]).current_dir(&desk.0).uid(65_534);
    }
    let said = String::from_utf8_lossy_owned(command.output().unwrap().stderr);
    assert!(
        said.contains("kept.csv: Permission denied") && desk.read("kept.csv") == "old",
        "{said}"
    );
}

#[test]
fn a_job_that_runs_out_of_memory_says_so_and_leaves_no_file() {
    let desk = Desk::new();
    desk.run("generate sphere --points 300000 --ambient 40 --noise 0.1 -o t.npy");
    desk.write("y", &"a\nb\n".repeat(150_000));
    for kilobytes in [300_000, 400_000, 500_000] {
        let (succeeded, said) = desk
            .limited(&format!("ulimit -v {kilobytes}"), "train t.npy --labels y -o c --threads 2");
        assert!(
            !succeeded && said.starts_with("error: ") && said.contains("more memory"),
            "{kilobytes}: {said}"
        );
        assert_eq!(desk.file_count(), 2);
    }
}
