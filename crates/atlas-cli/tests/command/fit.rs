use std::process::Stdio;

use crate::Desk;

#[test]
fn generate_fit_info_and_charts_agree() {
    let desk = Desk::new();
    desk.run("generate torus --points 500 --noise 0.02 -o a.csv --truth truth.csv");
    desk.run("generate torus --points 300 --noise 0.02 --seed 1 -o b.npy");
    assert!(desk.read("truth.csv").starts_with("ring_angle,tube_angle\n"));
    let fitted = desk.summary("fit a.csv b.npy -o model --dim 2 --neighbors 5 --chart-cost 0.5");
    assert_eq!(desk.summary("info model"), fitted);
    assert_eq!(
        [&fitted["points"], &fitted["features"], &fitted["dim"], &fitted["neighbours"]],
        [800, 3, 2, 5]
    );
    assert!(fitted["energy"].as_f64().unwrap() > 0.0);
    let charts: Vec<u64> =
        desk.run("charts model").lines().skip(1).map(|line| line.parse().unwrap()).collect();
    assert_eq!(charts.len(), 800);
    assert_eq!(fitted["charts"], charts.iter().max().unwrap() + 1);
}

#[test]
fn failures_have_their_status_and_leave_files_alone() {
    let desk = Desk::new();
    desk.write("bad.csv", "x,y\n1,2\n3,oops\n5,6\n");
    desk.write("good.csv", "x,y\n1,2\n3,5\n5,6\n");
    desk.write("model", "old");
    desk.assert_fails("fit bad.csv -o model", 1, "bad.csv: line 3 (row 2), column 2");
    desk.assert_fails("fit absent.csv -o model", 1, "absent.csv");
    desk.assert_fails("fit good.csv -o model --neighbours 3", 1, "ask for fewer");
    desk.assert_fails("fit good.csv -o model --chart-cost -1", 2, "chart cost");
    desk.assert_fails("fit good.csv -o ./good.csv", 2, "would overwrite");
    desk.assert_fails("fit good.csv -o no/folder", 1, "no/folder");
    desk.assert_fails("info model", 1, "model: this is not an Atlas model");
    desk.assert_fails("generate circle -o a.xlsx", 2, ".csv");
    desk.assert_fails("generate circle -o a.csv --truth a.csv", 2, "would overwrite");
    desk.assert_fails("generate circle --json", 2, "-o");
    assert_eq!((desk.read("model").as_str(), desk.file_count()), ("old", 3));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    let mut command = desk.command("generate sphere --points 100000");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
