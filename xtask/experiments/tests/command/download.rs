use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{real_data, run};

/// A mirror on loopback that answers each request with `answer(its number, its path)`. Gives the
/// option that names it, and the count of requests.
fn serve(answer: impl Fn(usize, &str) -> Vec<u8> + Send + 'static) -> (String, Arc<AtomicUsize>) {
    let (listener, requests) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (option, count) =
        (format!("--mirror http://{}", listener.local_addr().unwrap()), Arc::clone(&requests));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            _ = stream.write_all(&answer(
                count.fetch_add(1, Ordering::SeqCst),
                head[0].split(' ').nth(1).unwrap(),
            ));
        }
    });
    (option, requests)
}

fn reply(status: &str, body: &[u8]) -> Vec<u8> {
    [
        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
            .as_bytes(),
        body,
    ]
    .concat()
}

fn cut(mut reply: Vec<u8>) -> Vec<u8> {
    reply.truncate(reply.len() - 100);
    reply
}

fn files_in(folder: &Path) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

/// An archive laid out like Yale B's, in which each person has stripes of their own.
fn faces(people: usize) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (person, light) in (0..people).flat_map(|person| (0..65).map(move |light| (person, light)))
    {
        let ending = match light {
            64 => "_Ambient.pgm".to_owned(),
            _ => format!("A+{light:03}E+00.pgm{}", if light == 5 { ".bad" } else { "" }),
        };
        let options = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        archive
            .start_file(
                format!("CroppedYale/yaleB{person:02}/yaleB{person:02}_P00{ending}"),
                options,
            )
            .unwrap();
        let line: Vec<u8> =
            (0..168).map(|x| (((x / 6 + 3) * (person + 7)).pow(2) % 151 + light) as u8).collect();
        archive.write_all(&[b"P5\n168 192\n255\n".to_vec(), line.repeat(192)].concat()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn failures_leave_no_file() {
    let cases = [
        ("semeion", reply("404 Not Found", b""), "404", 1),
        ("semeion", reply("503 Busy", b""), "503 Service Unavailable; trying again in 2 s", 3),
        ("semeion", reply("429 Slow\r\nRetry-After: 2", b""), "again in 2 s", 2),
        (
            "semeion",
            reply("503 Busy\r\nRetry-After: Fri, 31 Dec 2100 23:59:59 GMT", b""),
            "--patience",
            1,
        ),
        ("semeion", cut(reply("200 OK", &b"1 0\n".repeat(99))), "trying again", 3),
        ("semeion", reply("200 OK", b"1 0\n0 1\n"), "digest", 1),
        ("letter", reply("200 OK", b"<html>Sign in</html>"), "the content is wrong", 1),
        ("yaleb", reply("200 OK", &faces(1)), "64 faces", 1),
    ];
    for (set, answer, message, attempts) in cases {
        let (folder, (mirror, requests)) =
            (tempfile::tempdir().unwrap(), serve(move |_, _| answer.clone()));
        let (succeeded, said) =
            run(&format!("download {set} {mirror} --patience 3"), folder.path(), folder.path());
        assert!(!succeeded && said.contains(message), "{said}");
        assert_eq!(
            (requests.load(Ordering::SeqCst), files_in(&folder.path().join(set))),
            (attempts, 0),
            "{said}"
        );
    }
}

#[test]
fn a_redirect_and_a_broken_transfer_are_got_past() {
    let archive = faces(38);
    let (mirror, requests) = serve(move |number, path| match (number, path) {
        (_, "/yaleb/CroppedYale.zip") => reply("302 Found\r\nLocation: /moved.zip", b""),
        (1, _) => cut(reply("200 OK", &archive)),
        _ => reply("200 OK", &archive),
    });
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let (succeeded, said) =
            run(&format!("download yaleb {mirror}"), folder.path(), folder.path());
        assert!(succeeded && said.contains("research only"), "{said}");
        assert_eq!(
            (requests.load(Ordering::SeqCst), files_in(&folder.path().join("yaleb"))),
            (4, 1)
        );
    }
}

#[test]
#[cfg_attr(not(has_data), ignore = "needs ATLAS_DATA")]
fn the_real_sets_pass_their_checks_and_a_changed_one_does_not() {
    let (mirror, _) =
        serve(|_, path| reply("200 OK", &std::fs::read(real_data().join(&path[1..])).unwrap()));
    let folder = tempfile::tempdir().unwrap();
    let (succeeded, said) = run(
        &format!("download semeion usps letter mnist cmu {mirror}"),
        folder.path(),
        folder.path(),
    );
    assert!(succeeded, "{said}");
    let letters = folder.path().join("letter/letter-recognition.data");
    let text = std::fs::read_to_string(&letters).unwrap();
    for (changed, passes) in
        [(text.replace('\n', "\r\n"), true), (text.replacen('T', "I", 1), false)]
    {
        std::fs::write(&letters, changed).unwrap();
        assert_eq!(
            run(&format!("download letter {mirror}"), folder.path(), folder.path()).0,
            passes
        );
    }
}
