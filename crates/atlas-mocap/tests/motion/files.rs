use atlas_mocap::{
    FileError, Joints, Motion, MotionOptions, Note, Up, Walker, read_tracks, write_motion,
};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ASF: &str = include_str!("../../../../fixtures/formats/asf/seed.asf");
const AMC: &str = include_str!("../../../../fixtures/formats/amc/seed.amc");
const BVH: &str = include_str!("../../../../fixtures/formats/bvh/seed.bvh");
const TRC: &str = include_str!("../../../../fixtures/formats/trc/seed.trc");

/// Two frames of two markers, in millimetres, of which one is a gap.
fn c3d(processor: u8, scale: f32) -> Vec<u8> {
    c3d_with(processor, scale, &[])
}

/// With more parameters, each in the group POINT (1) or TRIAL (2).
fn c3d_with(processor: u8, scale: f32, more: &[(i8, &str, &[u8])]) -> Vec<u8> {
    let word = |x: i16| if processor == 86 { x.to_be_bytes() } else { x.to_le_bytes() }.to_vec();
    let float = |x: f32| match (processor, (4.0 * x).to_le_bytes()) {
        (85, [a, b, c, d]) => vec![c, d, a, b],
        (86, _) => x.to_be_bytes().to_vec(),
        _ => x.to_le_bytes().to_vec(),
    };
    let record = |group: i8, name: &str, body: &[u8]| {
        [&[name.len() as u8, group as u8], name.as_bytes(), &word(2 + body.len() as i16), body]
            .concat()
    };
    let mut bytes = [
        vec![2, 0x50],
        [2, 1, 7, 8, 0].map(word).concat(),
        float(scale),
        word(3),
        word(1),
        float(50.0),
    ]
    .concat();
    bytes.resize(512, 0);
    bytes.extend([0, 0, 1, processor]);
    bytes.extend(
        [
            record(1, "LABELS", b"\xff\x02\x02\x02a b \0"),
            record(-1, "POINT", b"\0"),
            record(1, "UNITS", b"\xff\x01\x02mm\0"),
        ]
        .concat(),
    );
    bytes.extend(record(-2, "TRIAL", b"\0"));
    bytes.extend(more.iter().flat_map(|&(group, name, body)| record(group, name, body)));
    bytes.resize(1024, 0);
    for value in [1000, 2000, 3000, 0, 4000, 5000, 6000, 0, 99, 0, 0, 0, -2, 500, 0, -1000, 0, 99] {
        bytes.extend(if scale < 0.0 { float(value.into()) } else { word(value / 2) });
    }
    bytes
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::write(folder.0.path().join("body.ASF"), ASF).unwrap();
        folder
    }

    fn read(
        &self,
        name: &str,
        content: impl AsRef<[u8]>,
    ) -> Result<(Motion, Vec<Note>), FileError> {
        std::fs::write(self.0.path().join(name), content).unwrap();
        MotionOptions::default().read(&self.0.path().join(name))
    }
}

#[track_caller]
fn assert_places(motion: &Motion, expected: &[f64]) {
    let found = motion.values().values();
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-4 || (a.is_nan() && b.is_nan());
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?}");
}

#[test]
fn skeletons_give_the_places_worked_out_by_hand() {
    let folder = Folder::new();
    let (motion, _) = folder.read("walk.amc", AMC).unwrap();
    assert_eq!(motion.joints().names(), ["root", "thigh", "shin"]);
    let bent = [0.0, 0.0, 0.0, 0.0, -50.0, 0.0, -40.0, -50.0, 0.0];
    assert_places(&motion, &[[1.0, 2.0, 3.0, 1.0, -48.0, 3.0, 1.0, -88.0, 3.0], bent].concat());
    let (motion, notes) = folder.read("walk.BVH", BVH).unwrap();
    assert_eq!(
        (motion.joints().names()[2].as_str(), motion.rate(), &notes[..]),
        ("left knee_end", Some(120.0), &[Note::UnitBySize("cm")][..])
    );
    let bent = [0.0, 0.0, 0.0, 0.0, 0.0, -80.0, -70.0, 0.0, -80.0];
    assert_places(&motion, &[[1.0, 2.0, 3.0, 1.0, -78.0, 3.0, 1.0, -148.0, 3.0], bent].concat());
}

#[test]
fn markers_read_alike_however_they_are_saved() {
    let utf16: Vec<u8> =
        format!("\u{feff}{TRC}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        TRC.to_owned(),
        TRC.replace('\t', ",").replace('\n', "\r\n"),
        TRC.replace('\t', ";").replace('.', ","),
        TRC.replace('\n', "\r"),
    ];
    let trc =
        texts.map(String::into_bytes).into_iter().chain([utf16]).map(|bytes| ("m.trc", bytes));
    let c3d = [84, 85, 86]
        .into_iter()
        .flat_map(|processor| [2.0, -1.0].map(|scale| ("m.c3d", c3d(processor, scale))));
    let table = (
        "m.csv",
        b"B.x,frame,b.Y,b.z,a_x,a_y,a_z\n400,1,500,600,100,200,300\n50,2,0,-100,,,\n".to_vec(),
    );
    let (folder, gap) = (Folder::new(), f64::NAN);
    let joints = folder.read("m.trc", TRC).unwrap().0.joints().clone();
    for (name, content) in trc.chain(c3d).chain([table]) {
        std::fs::write(folder.0.path().join(name), content).unwrap();
        let options = MotionOptions {
            centimetres: (name == "m.csv").then_some(1.0),
            ..MotionOptions::default()
        };
        let (motion, _) = options.read(&folder.0.path().join(name)).unwrap();
        assert_eq!(motion.rate(), (name != "m.csv").then_some(50.0));
        assert_places(
            &motion.matched_to(&joints).unwrap(),
            &[100.0, 200.0, 300.0, 400.0, 500.0, 600.0, gap, gap, gap, 50.0, 0.0, -100.0],
        );
    }
}

#[test]
fn written_motions_come_back() {
    let (folder, walk) = (Folder::new(), Walker::new(0).walk(20).degraded(0.0, 0.2, 0));
    for name in ["out.trc", "out.csv", "out.tsv.gz", "out.npy"] {
        let path = folder.0.path().join(name);
        write_motion(&walk, Some(&path)).unwrap();
        let (motion, _) = MotionOptions::default().read(&path).unwrap();
        assert_places(&motion, walk.values().values());
        assert_eq!(motion.joints().names() == walk.joints().names(), name != "out.npy");
        assert!(read_tracks(&path).is_err(), "{name}");
    }
    for up in Up::ALL {
        assert_places(&walk.with_up(up).upright(Some(up)).unwrap().0, walk.values().values());
        assert_eq!(walk.with_up(up).upright(None).is_ok(), matches!(up, Up::Y | Up::Z), "{up}");
    }
}

#[test]
fn awkward_names_and_empty_frames_come_back() {
    let pieces = [
        "x", "Y", "z", "_", "-", "+", "=", "'", "(", ")", "[", "é", ",", ";", ".", ":", "#", "7",
        "a b", "id",
    ];
    let (folder, random) = (Folder::new(), &mut ChaCha8Rng::seed_from_u64(0));
    for _ in 0..150 {
        let names = Vec::from_fn(3, |at| {
            let mut piece = || *pieces.choose(random).unwrap();
            format!("{}j{at}{}{}", piece(), piece(), piece())
        });
        let empty_frame = random.random_range(0..4);
        let values = atlas_mocap::Matrix::from_fn(4, 9, |frame, at| {
            if frame == empty_frame { f64::NAN } else { (at * frame) as f64 }
        });
        let motion = Motion::new(Joints::named(&names), values).unwrap().with_rate(Some(50.0));
        for name in ["out.trc", "out.csv", "out.tsv"] {
            let path = folder.0.path().join(name);
            write_motion(&motion, Some(&path)).unwrap();
            let centimetres = (name != "out.trc").then_some(1.0);
            let (found, _) =
                MotionOptions { centimetres, ..Default::default() }.read(&path).unwrap();
            assert_eq!(found.joints().names(), names, "{name}");
            assert_places(&found, motion.values().values());
        }
    }
    let tabbed = Walker::new(0).walk(2).renamed(&[("head".into(), "a\tb".into())]).unwrap();
    let said = write_motion(&tabbed, Some(&folder.0.path().join("out.trc"))).unwrap_err();
    assert!(said.to_string().contains("cannot hold the name"));
}

#[test]
fn a_long_c3d_has_all_its_frames() {
    const FRAMES: usize = 70_000;
    let as_float = [&[4, 0][..], &(FRAMES as f32).to_le_bytes(), &[0]].concat();
    let as_words = |frame: u32| [&[2, 1, 2][..], &frame.to_le_bytes(), &[0]].concat();
    let (start, end) = (as_words(7), as_words(FRAMES as u32 + 6));
    let trial = [(2, "ACTUAL_START_FIELD", &start[..]), (2, "ACTUAL_END_FIELD", &end[..])];
    let counts: [&[_]; 4] =
        [&trial, &[(1, "FRAMES", &as_float)], &[(1, "LONG_FRAMES", &as_float)], &[]];
    for (parameters, last) in
        counts.into_iter().flat_map(|count| [(count, u16::MAX), (count, (FRAMES + 6) as u16)])
    {
        let mut bytes = c3d_with(84, 2.0, parameters);
        bytes[8..10].copy_from_slice(&last.to_le_bytes());
        bytes.extend(bytes[1024..].repeat(FRAMES / 2 - 1));
        bytes.resize(bytes.len().next_multiple_of(512), 0);
        let (motion, notes) = Folder::new().read("m.c3d", &bytes).unwrap();
        assert_eq!((motion.frames(), &notes[..]), (FRAMES, &[][..]), "{parameters:?} {last}");
    }
}

#[test]
fn the_padding_of_a_c3d_is_no_frames() {
    let mut bytes = c3d_with(84, 2.0, &[(1, "FRAMES", &[2, 0, 8, 0, 0])]);
    bytes.resize(3 * 512, 0);
    assert_eq!(Folder::new().read("m.c3d", bytes).unwrap().0.frames(), 2);
}

#[test]
fn computed_points_are_no_markers() {
    for list in ["ANGLES", "FORCES", "MOMENTS", "POWERS"] {
        let bytes = c3d_with(84, 2.0, &[(1, list, b"\xff\x02\x03\x01a  \0")]);
        let (motion, notes) = Folder::new().read("m.c3d", bytes).unwrap();
        assert_eq!(
            (motion.joints().names(), &notes[..]),
            (&["b".to_owned()][..], &[Note::ComputedPoints(vec!["a".into()])][..])
        );
        assert_places(&motion, &[400.0, 500.0, 600.0, 50.0, 0.0, -100.0]);
    }
}

#[test]
fn a_trc_may_have_more_markers_than_it_counts() {
    let folder = Folder::new();
    let (plain, _) = folder.read("m.trc", TRC).unwrap();
    let (motion, notes) = folder.read("m.trc", TRC.replace("\t2\tm\n", "\t1\tm\n")).unwrap();
    assert_eq!(notes, [Note::MarkerCount { claimed: 1, found: 2 }]);
    assert_places(&motion, plain.values().values());
    let (motion, _) = folder.read("m.trc", TRC.replace("\t0\t-1\n", "\t0\t-1\t7\t8\t9\n")).unwrap();
    assert_eq!(
        (motion.joints().names()[2].as_str(), motion.frame(1)[2]),
        ("point3", [700.0, 800.0, 900.0])
    );
    assert_places(&motion.matched_to(plain.joints()).unwrap(), plain.values().values());
}

#[test]
fn an_empty_row_and_a_pixel_at_zero_are_gaps() {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("t.csv"), "a_x,a_y,b_x,b_y\n1,2,3,4\n,,,\n0,0,5,6\n")
        .unwrap();
    let (tracks, notes) = read_tracks(&folder.0.path().join("t.csv")).unwrap();
    assert_eq!((tracks.frames(), tracks.gaps(), &notes[..]), (3, 3, &[Note::ZerosHidden(1)][..]));
}

#[test]
fn a_spreadsheets_leftover_rows_are_no_frames() {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("t.csv"), "a_x,a_y\n1,2\n3,5\n,\n,\n").unwrap();
    let (tracks, notes) = read_tracks(&folder.0.path().join("t.csv")).unwrap();
    let said = "rows at the end with nothing but separators were passed over: 2";
    assert_eq!((tracks.frames(), &notes[..]), (2, &[Note::PassedOver(said.into())][..]));
}

#[test]
fn damage_is_named_by_its_line_or_frame() {
    let (folder, whole) = (Folder::new(), c3d(84, -1.0));
    let cases: [(&str, Vec<u8>, &str); 11] = [
        ("m.amc", AMC.replace("shin 90\n", "").into(), "line 7: frame 2 has no line for shin"),
        ("m.amc", AMC.replace("thigh 90 0", "thigh 90").into(), "line 8"),
        ("m.amc", AMC.replace("shin 0", "arm 0").into(), "line 5"),
        ("m.amc", AMC.replace("\n2\n", "\n4\n").into(), "frame 4 follows frame 1"),
        ("m.bvh", BVH.replace(" 90 90\n", "").into(), "frame 2 has 4 values"),
        ("m.bvh", BVH.replace("Frames: 2", "Frames: 9999999999").into(), "ends after frame 2"),
        ("m.bvh", BVH.replace("-80", "-8000").into(), "--unit"),
        ("m.trc", TRC.replace("\t0\t-1\n", "").into(), "line 8"),
        ("m.trc", TRC.replace("0.5", "inf").into(), "line 8"),
        ("m.c3d", whole[..whole.len() - 9].to_vec(), "frame 2 of 2"),
        ("m.c3d", vec![0; 4096], "no C3D header"),
    ];
    for (name, content, message) in cases {
        let said = folder.read(name, content).unwrap_err().to_string();
        assert!(said.contains(name) && said.contains(message), "{said}");
    }
    assert_eq!(
        folder.read("m.c3d", &whole[..1024 + 36]).unwrap().1,
        [Note::FrameCount { claimed: 2, found: 1 }]
    );
    std::fs::write(folder.0.path().join("other.asf"), ASF.replace("root thigh", "shin thigh"))
        .unwrap();
    assert!(folder.read("m.amc", AMC).unwrap_err().to_string().contains("--skeleton"));
    assert!(folder.read("other_1.amc", AMC).unwrap_err().to_string().contains("other.asf: line 8"));
    assert!(folder.read("body_1.amc", AMC).is_ok());
}

/// `ATLAS_FUZZ_ROUNDS` makes the run longer.
#[test]
fn mangled_files_are_refused_or_read_within_their_size() {
    const WORDS: [&[u8]; 10] = [
        b"1e308",
        b"-0",
        b"99999999999",
        b"\n",
        b"}",
        b"{",
        b"\xff\xff",
        b"\0\0",
        b"nan",
        "é".as_bytes(),
    ];
    let rounds = std::env::var("ATLAS_FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let seeds = [
        ("m.amc", AMC.into()),
        ("body.ASF", ASF.into()),
        ("m.bvh", BVH.into()),
        ("m.trc", TRC.into()),
        ("m.c3d", c3d(85, 2.0)),
        ("m.c3d", c3d(86, -1.0)),
    ];
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for (name, seed) in seeds {
        let (folder, mut opened) = (Folder::new(), 0);
        for _ in 0..rounds {
            let mut bytes: Vec<u8> = Vec::clone(&seed);
            for _ in 0..random.random_range(1..4) {
                // Most of a C3D block is padding.
                let at = random.random_range(0..bytes.len());
                let at = if name == "m.c3d" { at - at % 512 + at % 64 } else { at };
                let end = bytes.len().min(at + random.random_range(0..12));
                match random.random_range(0..8) {
                    0..3 => bytes[at] = random.random(),
                    3..5 => {
                        _ = bytes.splice(
                            at..end,
                            WORDS[random.random_range(0..WORDS.len())].iter().copied(),
                        )
                    }
                    5..7 => {
                        _ = bytes.splice(
                            at..at,
                            seed.iter().copied().skip(random.random_range(0..seed.len())).take(30),
                        )
                    }
                    _ => bytes.truncate(at + 1),
                }
            }
            let read = folder.read(name, &bytes);
            if let Ok((motion, _)) =
                if name == "body.ASF" { folder.read("m.amc", AMC) } else { read }
            {
                assert!(motion.values().values().len() <= 3 * bytes.len());
                opened += 1;
            }
        }
        assert!(opened > rounds / 100 && opened < rounds, "{name}: {opened}");
    }
}
