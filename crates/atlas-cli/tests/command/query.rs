use crate::Desk;

/// A parabola with an id, a note, and some cells missing.
fn parabola() -> String {
    let line = |row: i32| {
        let x = f64::from(row) / 100.0;
        let y = if row % 10 == 5 { String::new() } else { format!("{:.4}", x * x) };
        format!("00{row},{x:.3},\"a, {row}\",{y}\n")
    };
    "id,x,note,y\n".to_owned() + &(0..300).map(line).collect::<String>()
}

#[test]
fn impute_fills_the_gaps_and_changes_nothing_else() {
    let desk = Desk::new();
    desk.write("table.csv", &parabola());
    assert_eq!(desk.summary("fit table.csv -o model")["missing_cells"], 30);
    let filled = desk.run("impute model table.csv");
    assert_eq!(filled.lines().count(), 301);
    for (row, (before, after)) in (-1..).zip(parabola().lines().zip(filled.lines())) {
        let added = after.strip_prefix(before).unwrap();
        assert_eq!(added.is_empty(), row % 10 != 5);
        assert!(
            added.is_empty()
                || (added.parse::<f64>().unwrap() - (f64::from(row) / 100.0).powi(2)).abs() < 0.02,
            "{after}"
        );
    }
    desk.write("german.csv", "Y;X\n;1,50\n0,25;0,5\n");
    let german = desk.run("impute model german.csv");
    assert!(german.starts_with("Y;X\n2,2") && german.ends_with(";1,50\n0,25;0,5\n"), "{german}");
}

#[test]
fn queries_match_columns_by_name_and_name_their_own() {
    let desk = Desk::new();
    desk.write("table.csv", &parabola());
    desk.run("fit table.csv -o model");
    desk.write("new.csv", "x,y\n1,1\n1,5\n");
    desk.write("swapped.csv", "y,x\n1,1\n5,1\n");
    let scores = desk.run("score model new.csv");
    assert_eq!(scores, desk.run("score model swapped.csv"));
    let scores: Vec<f64> = scores.lines().skip(1).map(|line| line.parse().unwrap()).collect();
    assert!(scores[0] > scores[1] + 10.0);
    assert!(desk.run("locate model new.csv").starts_with("chart,residual,u1\n"));
    assert!(desk.run("denoise model swapped.csv").starts_with("y,x\n"));
    assert_eq!(desk.run("sample model --points 7").lines().count(), 8);
    desk.write("other.csv", "x,z\n1,1\n");
    desk.assert_fails("locate model other.csv", 1, "\"y\" is needed");
    desk.assert_fails("impute model new.csv -o new.csv", 2, "would overwrite");
}

#[test]
fn an_empty_column_is_no_feature_and_is_copied() {
    let desk = Desk::new();
    desk.write("table.csv", &parabola());
    let wider: String = parabola().lines().map(|line| line.replacen(',', ",,", 1) + "\n").collect();
    desk.write("more.csv", &wider.replacen(",,", ",remarks,", 1));
    assert_eq!(desk.summary("fit more.csv -o model"), desk.summary("fit table.csv -o plain"));
    assert!(desk.run("impute model more.csv").starts_with("id,remarks,x,note,y\n000,,0.000,"));
    desk.assert_fails("fit more.csv --columns remarks,x -o model", 1, "column 2 has no values");
}
