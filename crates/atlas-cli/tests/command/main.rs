//! The `atlas` binary, run as a user runs it.

mod classify;
mod fit;
mod hard_data;
mod labels;
mod mocap;
#[cfg(target_os = "linux")]
mod process;
mod query;
mod report;
mod unwrap;

use std::process::Command;

use serde_json::Value;

/// A scratch folder to run commands in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_atlas"));
        command.current_dir(&self.0).args(words.split_whitespace());
        command
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    fn run(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn summary(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} --json"))).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, words: &str, status: i32, message: &str) {
        let output = self.command(words).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && said.contains(message),
            "{words}: {}, {said}",
            output.status
        );
    }

    /// Whether a command succeeds after the shell has run `setup`, and what it says.
    #[cfg(target_os = "linux")]
    fn limited(&self, setup: &str, words: &str) -> (bool, String) {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}; exec \"$0\" {words}"), env!("CARGO_BIN_EXE_atlas")]);
        let output = shell.current_dir(&self.0).output().unwrap();
        (output.status.success(), String::from_utf8_lossy_owned(output.stderr))
    }

    fn write(&self, name: &str, content: &str) {
        std::fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The page after `probe` has run in it, in the browser that `CHROMIUM` names.
    fn browse(&self, page: &str, probe: &str) -> String {
        let inked = r#"const inked = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some((x) => x);"#;
        self.write(
            "probed.html",
            &self.read(page).replace("</body>", &format!("<script>{inked}{probe}</script></body>")),
        );
        let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap());
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --user-data-dir=profile --dump-dom";
        browser.current_dir(&self.0).args(flags.split_whitespace());
        // Chromium refuses to start as root with its sandbox on.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&self.0.path().metadata().unwrap()) == 0 {
            browser.arg("--no-sandbox");
        }
        let output = browser.arg(self.0.path().join("probed.html")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn file_count(&self) -> usize {
        std::fs::read_dir(&self.0).unwrap().count()
    }
}
