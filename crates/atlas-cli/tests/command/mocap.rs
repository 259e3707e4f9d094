use crate::Desk;

#[test]
fn a_walk_goes_through_every_command() {
    let desk = Desk::new();
    let demo = desk.summary("demo gait -o .");
    assert!(demo["error_cm"].as_f64() < Some(1.5), "{demo}");
    desk.run("mocap convert gait.truth.trc --up -z -o upright-z.csv");
    desk.run("mocap convert gait.truth.trc -o truth.npy");
    assert_eq!(desk.summary("mocap fit upright-z.csv truth.npy -o own")["frames"], 800);
    assert_eq!(desk.summary("info own")["joints"], 18);

    let error = |words: &str| {
        desk.summary(&format!("mocap reconstruct {words} -o out.csv"))["error_cm"].as_f64().unwrap()
    };
    desk.run("mocap project upright-z.csv --view -40,10 -o seen.npy");
    assert!(error("own seen.npy --view -40,10 --truth truth.npy") < 0.3);
    assert!(error("own seen.npy --view auto --truth upright-z.csv") < 0.5);
    assert!(
        error(
            "own seen.npy --view -40,10 --heading 0 --method knn --neighbours 1 --truth truth.npy"
        ) < 0.3
    );
    desk.write(
        "renamed.csv",
        &desk.read("gait.tracks.csv").replace("pelvis", "Root").replace("head", "top of head"),
    );
    desk.write("map.csv", "root,pelvis\r\n\r\ntop of head,head\r\n");
    let plain = error("gait.atlas gait.tracks.csv --view 65,15 --truth truth.npy");
    assert_eq!(
        error("gait.atlas renamed.csv --view 65,15 --truth truth.npy --joint-map map.csv"),
        plain
    );

    for words in [
        "convert upright-z.csv",
        "fit upright-z.csv -o own",
        "reconstruct gait.atlas gait.tracks.csv --view 0,0",
    ] {
        desk.assert_fails(
            &format!("mocap {words} --joint-map pelvis=root,haed=top"),
            1,
            "renames [\"haed\"]",
        );
    }
    desk.assert_fails("mocap reconstruct own seen.npy --view 0,0 -o out.trc", 1, "--rate");
    desk.assert_fails("mocap reconstruct own truth.npy --view 0,0", 1, "3 coordinates");
    desk.assert_fails(
        "mocap reconstruct own seen.npy --view 0,0 --report seen.npy",
        2,
        "overwrite",
    );
    desk.assert_fails("mocap reconstruct own seen.npy --view 90", 2, "elevation");
    desk.assert_fails("locate own seen.npy", 1, "a model of poses");
}

#[test]
#[cfg_attr(not(has_chromium), ignore = "needs CHROMIUM")]
fn the_page_draws_in_a_browser() {
    let desk = Desk::new();
    desk.run("demo gait -o .");
    let probe = r#"const before = byId("motion").toDataURL();
byId("time").value = 20;
byId("time").dispatchEvent(new Event("input"));
document.body.dataset.found = `blank ${[...document.querySelectorAll("canvas")].some((canvas) => !inked(canvas))}, moved ${byId("motion").toDataURL() !== before}`;"#;
    assert!(desk.browse("gait.html", probe).contains(r#"data-found="blank false, moved true""#));
}
