//! Data that has bitten the users of similar tools, through every command.

use crate::Desk;

type Rows = Vec<Vec<f64>>;

fn table(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f64) -> Rows {
    (0..rows).map(|row| (0..columns).map(|at| cell(row, at)).collect()).collect()
}

/// Evenly spread over ±0.5, with no pattern.
fn noise(row: usize, column: usize) -> f64 {
    (((row * 7919 + column * 104_729 + 1) as f64).sin() * 43_758.545).rem_euclid(1.0) - 0.5
}

fn helix(row: usize, at: usize) -> f64 {
    let turn = row as f64 / 30.0;
    [turn.cos(), turn.sin(), turn / 3.0][at] + 0.02 * noise(row, at)
}

impl Desk {
    fn write_rows(&self, name: &str, rows: &Rows) {
        let line =
            |row: &Vec<f64>| row.iter().map(|x| format!("{x:e}")).collect::<Vec<_>>().join(",");
        let names: Vec<String> = (0..rows[0].len()).map(|at| format!("c{at}")).collect();
        self.write(
            name,
            &[names.join(",")]
                .into_iter()
                .chain(rows.iter().map(line))
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }

    /// The rows of a result, which must be this many and all finite.
    #[track_caller]
    fn finite_rows(&self, words: &str, count: usize) -> Rows {
        let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let rows: Rows = self.run(words).lines().skip(1).map(row).collect();
        assert!(rows.len() == count && rows.iter().flatten().all(|x| x.is_finite()), "{words}");
        rows
    }
}

const ROW_COMMANDS: [&str; 7] = [
    "locate m",
    "denoise m",
    "impute m",
    "score m",
    "unwrap --model m",
    "predict c --probabilities",
    "kernel m --against few.csv",
];

/// Fits and trains, and returns each of [`ROW_COMMANDS`] and then `charts`. Equal rows must get equal results.
#[track_caller]
fn through_every_command(rows: &Rows, options: &str) -> (Desk, Vec<Rows>) {
    let (desk, count) = (Desk::new(), rows.len());
    desk.write_rows("data.csv", rows);
    desk.write_rows("few.csv", &rows[..2].to_vec());
    desk.write(
        "labels",
        &(0..count).map(|row| format!("{}\n", 2 * row / count)).collect::<String>(),
    );
    desk.run(&format!("fit data.csv -o m {options}"));
    let threads =
        options.split_once("--threads").map_or_default(|(_, count)| format!("--threads{count}"));
    desk.run(&format!("train data.csv --labels labels --model m -o c {threads}"));
    let commands = ROW_COMMANDS
        .iter()
        .map(|command| format!("{command} data.csv"))
        .chain(["charts m".to_owned()]);
    let results: Vec<Rows> =
        commands.map(|words| desk.finite_rows(&format!("{words} {threads}"), count)).collect();
    for row in 0..count {
        let first = rows.iter().position(|other| *other == rows[row]).unwrap();
        assert!(results.iter().all(|result| result[row] == result[first]), "{options}: row {row}");
    }
    assert_eq!(results[2], *rows);
    desk.finite_rows("sample m --points 5", 5);
    desk.finite_rows("path m data.csv --from 1 --to 2 --steps 3", 4);
    desk.run("report m data.csv -o page.html");
    (desk, results)
}

#[track_caller]
fn assert_denoised_within(rows: &Rows, options: &str, gap: f64) {
    let denoised = &through_every_command(rows, options).1[1];
    let misses = denoised.iter().flatten().zip(rows.iter().flatten()).map(|(a, b)| (a - b).abs());
    let worst = misses.fold(0.0, f64::max);
    assert!(worst <= gap, "{options}: {worst:e}");
}

#[test]
fn more_copies_of_a_row_than_neighbours() {
    let rows = table(400, 3, |row, at| helix(if row % 4 == 3 { 7 } else { row }, at));
    for options in [
        "",
        "--neighbours 3",
        "--recipe paper --dim 1 --neighbours 5 --chart-cost 0.01",
        "--reduce 3",
    ] {
        through_every_command(&rows, options);
    }
}

#[test]
fn equal_rows_a_constant_column_and_a_single_column() {
    for options in ["", "--scale none", "--scale standard", "--reduce 1"] {
        assert_denoised_within(&table(30, 3, |_, at| at as f64 - 0.3), options, 1e-9);
        assert_denoised_within(&table(200, 1, |row, _| noise(row, 0)), options, 0.05);
        let rows = table(200, 4, |row, at| if at == 3 { 7.0 } else { helix(row, at) });
        assert!(
            through_every_command(&rows, options).1[1]
                .iter()
                .all(|row| (row[3] - 7.0).abs() < 1e-6)
        );
    }
}

#[test]
fn too_few_rows_or_features() {
    let desk = Desk::new();
    desk.write("empty.csv", "");
    desk.write("header.csv", "c0,c1,c2\n");
    desk.write_rows("one.csv", &table(1, 3, helix));
    desk.write_rows("five.csv", &table(5, 3, helix));
    desk.write("labels", "a\nb\na\nb\na\n");
    for command in ["fit -o out", "unwrap", "train --labels labels -o out"] {
        desk.assert_fails(&format!("{command} empty.csv"), 1, "no rows");
        desk.assert_fails(&format!("{command} header.csv"), 1, "no rows");
        desk.assert_fails(&format!("{command} one.csv"), 1, "1 rows");
        desk.assert_fails(
            &format!("{command} five.csv --neighbours 5"),
            1,
            "5 neighbours were asked of 5",
        );
        desk.assert_fails(&format!("{command} five.csv --dim 4"), 1, "do not fit in 3 features");
    }
    through_every_command(&table(2, 3, helix), "");
    assert_denoised_within(&table(100, 3, helix), "--dim 3", 0.05);
    let (desk, _) = through_every_command(&table(100, 8, noise), "--dim 5 --neighbours 2");
    desk.write("header.csv", "c0,c1,c2,c3,c4,c5,c6,c7\n");
    desk.write_rows("one.csv", &table(1, 8, noise));
    for command in ROW_COMMANDS {
        desk.finite_rows(&format!("{command} one.csv"), 1);
        desk.assert_fails(&format!("{command} header.csv"), 1, "no rows");
    }
}

#[test]
fn two_far_clusters_and_a_far_outlier() {
    let place = |row: usize, at| helix(row, at) + [0.0, 1e4, -1e7][row / 200];
    for options in ["", "--dim 1 --chart-cost 0.01", "--recipe paper", "--reduce 3"] {
        let (desk, results) = through_every_command(&table(401, 3, place), options);
        assert!((0..400).all(|row| (results[1][row][0] - place(row, 0)).abs() < 5.0), "{options}");
        if options.is_empty() {
            assert!(results[3][..400].iter().all(|score| score[0] > results[3][400][0]));
            desk.assert_fails("path m data.csv --from 1 --to 300", 1, "separate pieces");
        }
    }
}

#[test]
fn rank_two_in_fifty_dimensions_with_charts_of_five() {
    let rows =
        table(300, 50, |row, at| noise(row, 0) * noise(at, 1) + noise(row, 2) * noise(at, 3));
    for options in ["--dim 5", "--dim 5 --recipe paper", "--dim 5 --reduce 10"] {
        assert_denoised_within(&rows, options, 1e-3);
    }
}

#[test]
fn a_grid_gives_the_same_results_on_any_number_of_threads() {
    let grid = table(900, 3, |row, at| [row % 30, row / 30, (row % 30).abs_diff(15)][at] as f64);
    for options in ["", "--reduce 3"] {
        let on =
            |threads| through_every_command(&grid, &format!("{options} --threads {threads}")).1;
        assert!(on(1) == on(5));
    }
}

#[test]
fn a_query_a_million_units_away() {
    for options in ["", "--reduce 2"] {
        let (desk, results) = through_every_command(&table(200, 3, helix), options);
        desk.write("far.csv", "c0,c1,c2\n1e6,-1e6,1e6\n,0,-1e6\n");
        let answers =
            ROW_COMMANDS.map(|command| desk.finite_rows(&format!("{command} far.csv"), 2));
        assert!(results[3].iter().all(|near| answers[3].iter().all(|far| far[0] < near[0])));
        desk.finite_rows("path m far.csv --from 1 --to 2 --steps 3", 4);
        desk.run("report m far.csv -o page.html");
    }
}

#[test]
fn identical_proposals_and_extreme_costs_and_values() {
    // With everyone a neighbour, every proposal is the same.
    let (desk, _) = through_every_command(
        &table(20, 3, helix),
        "--recipe paper --dim 1 --neighbours 19 --chart-cost 0 --proposals 5",
    );
    assert_eq!(desk.summary("info m")["charts"], 1);
    let charts = |cost: &str| {
        let (desk, _) = through_every_command(
            &table(200, 3, helix),
            &format!("--dim 1 --neighbours 3 --chart-cost {cost}"),
        );
        desk.summary("info m")["charts"].as_u64().unwrap()
    };
    assert!(charts("1e-12") > 5 && charts("1e12") == 1);
    // Squared distances from 1e-12 to 1e12 in one table.
    through_every_command(
        &table(200, 3, |row, at| helix(row, at) * if row < 100 { 1e-6 } else { 1e6 }),
        "--chart-cost 1e-12",
    );
    for unit in [1e30, 1e-30] {
        for options in ["", "--reduce 3"] {
            assert_denoised_within(
                &table(200, 3, |row, at| unit * helix(row, at)),
                options,
                0.05 * unit,
            );
        }
    }
}

#[test]
fn a_bad_cell_or_row_is_named_by_file_line_and_column() {
    let (desk, _) = through_every_command(&table(50, 3, helix), "");
    let others = [
        "fit -o m",
        "unwrap",
        "train --labels labels -o c",
        "report m -o page.html",
        "path m --from 1 --to 2",
    ];
    let kept = ["m", "c", "page.html"].map(|name| std::fs::read(desk.0.path().join(name)).unwrap());
    for (line, place) in [
        ("1,inf,3", "line 52 (row 51), column 2"),
        ("1,two,3", "line 52 (row 51), column 2"),
        ("1,2", "line 52 has 2 columns where the others have 3; see column 3"),
    ] {
        desk.write("bad.csv", &format!("{}\n{line}\n4,5,6\n", desk.read("data.csv")));
        for command in ROW_COMMANDS.iter().chain(&others) {
            let (first, rest) = command
                .split_once(" --against")
                .map_or((*command, ""), |(first, _)| (first, "--against few.csv"));
            desk.assert_fails(&format!("{first} bad.csv {rest}"), 1, &format!("bad.csv: {place}"));
        }
    }
    assert_eq!(
        kept,
        ["m", "c", "page.html"].map(|name| std::fs::read(desk.0.path().join(name)).unwrap())
    );
}

/// A table of features × features would take 10 GB.
#[test]
#[cfg(target_os = "linux")]
fn two_hundred_rows_of_fifty_thousand_columns() {
    let desk = Desk::new();
    desk.run("generate sphere --points 200 --ambient 50000 --noise 0.001 -o wide.npy");
    desk.write("labels", &"a\nb\n".repeat(100));
    let commands = [
        "fit wide.npy -o m --reduce 10",
        "fit wide.npy -o m",
        "train wide.npy --labels labels --model m -o c",
        "predict c wide.npy",
        "locate m wide.npy",
        "denoise m wide.npy -o out.npy",
        "unwrap wide.npy --model m",
        "report m wide.npy -o page.html",
    ];
    for words in commands {
        let (succeeded, said) = desk.limited("ulimit -v 4000000", &format!("{words} --threads 2"));
        assert!(succeeded, "{words}: {said}");
    }
    assert_eq!(desk.summary("info m")["dim"], 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_too_large_for_memory_or_disk_says_so_and_leaves_the_old_output() {
    let desk = Desk::new();
    desk.write(
        "huge.mtx",
        "%%MatrixMarket matrix coordinate real general\n100000 20000 2\n1 1 1\n2 5 1\n",
    );
    desk.write("out.csv", "old");
    let (succeeded, said) =
        desk.limited("ulimit -v 4000000", "unwrap huge.mtx -o out.csv --threads 2");
    assert!(!succeeded && said.contains("GB more memory") && said.contains("--reduce"), "{said}");
    desk.run("generate circle --points 500 -o circle.csv");
    for words in ["fit circle.csv", "unwrap circle.csv", "generate circle --points 500"] {
        let (succeeded, said) =
            desk.limited("trap '' XFSZ; ulimit -f 1", &format!("{words} -o out.csv"));
        assert!(!succeeded && said.contains("out.csv: File too large"), "{said}");
    }
    assert!(!desk.limited("exec <out.csv", "unwrap - -o out.csv").0);
    assert_eq!((desk.read("out.csv").as_str(), desk.file_count()), ("old", 3));
}

/// Tables of random size, scale, offset and copies.
#[test]
fn any_small_table_goes_through_every_command() {
    for seed in 0..12 {
        let pick = |what: usize, count: usize| ((noise(seed, what) + 0.5) * count as f64) as usize;
        let (rows, columns, distinct) =
            (4 + pick(0, 8).pow(3), 1 + pick(1, 6).pow(2), 2 + pick(2, 20).pow(2));
        let (unit, offset) = (10_f64.powi(pick(3, 40) as i32 - 20), 10_f64.powi(pick(4, 7) as i32));
        let cell = |row: usize, at: usize| {
            let value = noise(row % distinct, at + 31 * seed);
            unit * (offset + if at % 3 == seed % 4 { (4.0 * value).round() } else { value })
        };
        let mut rows = table(rows, columns, cell);
        rows[1] = rows[0].clone();
        through_every_command(
            &rows,
            ["", "--recipe paper", "--reduce 1", "--scale standard"][seed % 4],
        );
    }
}
