//! Labels and columns that are spelt or placed otherwise than in training.

use crate::Desk;

/// 90 rows in three clear classes, each as `line(class, its three cells)`.
fn write(desk: &Desk, name: &str, header: &str, line: impl Fn(usize, String) -> String) {
    let row = |row: usize| {
        let cell = |at: usize| 6.0 * f64::from(row % 3 == at) + ((row * 3 + at) as f64 * 2.4).sin();
        line(row % 3, format!("{},{},{}", cell(0), cell(1), cell(2))) + "\n"
    };
    desk.write(name, &(header.to_owned() + &(0..90).map(row).collect::<String>()));
}

#[test]
fn what_atlas_writes_serves_as_its_input() {
    let desk = Desk::new();
    write(&desk, "t.csv", "-log10(p),=b,+c,kind\n", |class, row| {
        format!("{row},{}", ["+", "-", "Nan"][class])
    });
    assert_eq!(
        desk.summary("train t.csv --label-column kind -o c")["classes"].to_string(),
        r#"["+","-","Nan"]"#
    );
    desk.run("denoise c t.csv -o d.csv");
    assert!(desk.read("d.csv").starts_with("'-log10(p),'=b,'+c\n"));
    assert_eq!(desk.run("score c d.csv").lines().count(), 91);
    for more in ["", "--probabilities --id-column 1"] {
        desk.run(&format!("predict c t.csv {more} -o p.csv"));
        let judged = desk.summary("predict c d.csv --labels p.csv -o q.csv");
        assert_eq!((judged["labelled"].as_u64(), judged["error"].as_f64()), (Some(90), Some(0.0)));
    }
}

#[test]
fn true_and_plus_one_are_one() {
    let desk = Desk::new();
    write(&desk, "t.csv", "a,b,c\n", |_, row| row);
    let spellings = [["True", "False"], ["+1", "0"], ["1", "0.0"], ["TRUE", "false"]];
    for (at, [yes, no]) in spellings.into_iter().enumerate() {
        write(&desk, &format!("y{at}"), "", |class, _| {
            if class == 0 { yes } else { no }.to_owned()
        });
    }
    for training in
        ["t.csv --labels y0", "t.csv --labels y1", "t.csv t.csv --labels y2 --labels y3"]
    {
        let trained = desk.summary(&format!("train {training} --class-weight true=2 -o c"));
        assert_eq!(trained["classes"].as_array().unwrap().len(), 2);
        for truth in 0..4 {
            assert_eq!(
                desk.summary(&format!("predict c t.csv --labels y{truth} -o p.csv"))["error"],
                0.0
            );
        }
    }
    desk.write("few", &format!("a\nb\nc\n{}", "\n".repeat(88)));
    desk.assert_fails("train t.csv --labels few -o c", 1, "--label-header");
    desk.run("train t.csv --labels few --label-header no -o c");
    assert_eq!(desk.run("predict c t.csv"), format!("class\n{}", "a\nb\nc\n".repeat(30)));
}

#[test]
fn a_label_at_the_other_end_of_a_file_without_names_is_noticed() {
    let desk = Desk::new();
    write(&desk, "first.csv", "", |class, row| format!("{class},{row}"));
    write(&desk, "last.csv", "", |class, row| format!("{row},{class}"));
    write(&desk, "far.csv", "", |class, _| format!("0,{},-40.5,90", 50 * class));
    let expected = format!("class\n{}", "0\n1\n2\n".repeat(30));
    for (own, other, columns, label) in [("first", "last", "1-3", 4), ("last", "first", "2-4", 1)] {
        for method in ["rbf", "auto"] {
            desk.run(&format!(
                "train {own}.csv --label-column {} --method {method} -o c",
                5 - label
            ));
            assert_eq!(desk.run(&format!("predict c {own}.csv")), expected);
            desk.assert_fails(
                &format!("predict c {other}.csv"),
                1,
                &format!("pass --columns {columns},"),
            );
            assert_eq!(desk.run(&format!("predict c {other}.csv --columns {columns}")), expected);
            assert_eq!(
                desk.run(&format!("predict c {other}.csv --label-column {label}")),
                expected
            );
        }
        for words in [
            "score c",
            "unwrap --model c",
            "report c -o r.html",
            "kernel c",
            "path c --from 1 --to 4",
        ] {
            desk.assert_fails(
                &format!("{words} {other}.csv"),
                1,
                "do not look like the training ones",
            );
        }
        // Outliers look like nothing, wherever their columns are.
        desk.run("score c far.csv");
    }
}

#[test]
fn labels_with_ids_find_their_rows() {
    let (desk, count) = (Desk::new(), std::cell::Cell::new(0));
    write(&desk, "t.csv", "id,a,b,c\n", |_, row| {
        format!("{},{row}", count.replace(count.get() + 1) * 37 % 101)
    });
    let mut few: Vec<String> =
        (0..9).map(|row| format!("{},k{}\n", row * 37 % 101, row % 3)).collect();
    few.sort();
    desk.write("few.csv", &format!("ID,kind\n{}", few.concat()));
    for data in ["t.csv t.csv", "t.csv"] {
        assert_eq!(desk.summary(&format!("train {data} --labels few.csv -o c"))["labelled"], 9);
    }
    assert_eq!(desk.run("predict c t.csv"), format!("class\n{}", "k0\nk1\nk2\n".repeat(30)));
    assert_eq!(desk.summary("predict c t.csv --labels few.csv -o p.csv")["error"], 0.0);
}
