//! What an executable needs and reveals, how it reports a crash, and how it looks in a debugger.

mod support;

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSymbol};
use support::{HELLO, INGOT, assert_contains, assert_fails, capture, holds, with_file};

const CART: &str = "class Cart {
  items: number[] = [];
  add(price: number): void {
    if (price > 900) throw Object.assign(new RangeError('too much'), { price });
    this.items.push(price);
  }
}
function fill(cart: Cart) {
  for (let i = 0; i < 1000; i++)
    cart.add(i);
}
fill(new Cart());
export {};
";

/// Without the directories of files.
fn report_of(source: &str, flags: &[&str]) -> String {
    let sandbox = with_file("app.ts", source);
    sandbox.compile(&[&["app.ts"], flags].concat()).success();
    let outcome = sandbox.run("app", &[]);
    assert_eq!(outcome.code(), Some(1));
    let words = outcome.stderr.split_inclusive([' ', '(', '\n']);
    words.map(|word| word.find("app.ts").map_or(word, |start| &word[start..])).collect()
}

#[test]
fn an_uncaught_exception_shows_its_line_its_frames_and_its_properties() {
    let frames = "RangeError: too much\n    at Cart.add (app.ts:4:42)\n    at fill (app.ts:10:10)\n    at app.ts:12:1 {\n  price: 901\n}\n";
    let line = CART.lines().nth(3).unwrap();
    assert_eq!(report_of(CART, &[]), format!("app.ts:4\n{line}\n{:21}^\n\n{frames}", ""));
    assert_eq!(report_of(CART, &["--strip-source", "-O0"]), format!("app.ts:4\n\n{frames}"));
    assert_eq!(report_of("try {\r\n\tthrow 'text';\r\n} finally {}", &[]), "app.ts:2\n\tthrow 'text';\n\t^\n\ntext\n");
    let rejected = "const error = new Error('late');\nPromise.reject(error);\nexport {};";
    assert!(
        report_of(rejected, &[])
            .starts_with(&format!("app.ts:1\nconst error = new Error('late');\n{:14}^\n\nError: late", ""))
    );
}

#[test]
fn gdb_breaks_at_a_line_and_shows_the_names_of_the_program() {
    let sandbox = with_file("app.ts", CART);
    for flags in [&["app.ts", "-g"][..], &["app.ts", "-g", "-O0"]] {
        sandbox.compile(flags).success();
        let commands = ["break app.ts:12", "break app.ts:5", "run", "continue", "backtrace"];
        let mut gdb = sandbox.command("gdb");
        gdb.args(["-batch", "-nx"]).args(commands.into_iter().flat_map(|command| ["-ex", command])).arg("./app");
        let fragments = [
            "12\tfill(new Cart());",
            "#0  Cart.add () at app.ts:5",
            "fill () at app.ts:10",
            "<top level> () at app.ts:12",
        ];
        assert_contains(&capture(&mut gdb).success().text(), &fragments);
        assert_contains(&sandbox.run("app", &[]).stderr, &["app.ts:4:42)", "app.ts:10:10)"]);
    }
}

#[test]
fn a_static_executable_asks_for_no_other_file() {
    let sandbox = with_file("app.ts", HELLO);
    for (flags, is_dynamic) in [(&["app.ts"][..], true), (&["app.ts", "--static"], false)] {
        sandbox.compile(flags).success();
        let executable = sandbox.read("app");
        assert_eq!(
            ElfFile64::<Endianness>::parse(&*executable).unwrap().section_by_name(".interp").is_some(),
            is_dynamic
        );
        assert_eq!(sandbox.run("app", &[]).success().text(), "hello\n");
    }
}

#[test]
fn only_a_program_that_needs_libm_loads_it() {
    let loads_libm = |source: &str| {
        let sandbox = with_file("app.ts", source);
        sandbox.compile(&["app.ts"]).success();
        sandbox.read("app").windows(7).any(|bytes| bytes == b"libm.so")
    };
    assert!(loads_libm("console.log(Math.sin(Date.now()));"));
    // A development build of the runtime keeps more of its code.
    if option_env!("INGOT_RELEASE_RUNTIME").is_some() {
        assert!(!loads_libm(HELLO));
    }
}

#[test]
fn the_linker_of_binutils_does_where_there_is_no_lld() {
    let sandbox = with_file("app.ts", HELLO);
    capture(sandbox.command("sh").args(["-c", "mkdir bin && ln -s $(command -v cc) $(command -v ld) bin"])).success();
    for flags in [&["app.ts"][..], &["app.ts", "--static"]] {
        capture(sandbox.compile_command().args(flags).env("PATH", sandbox.path("bin")).env_remove("CC")).success();
        assert_eq!(sandbox.run("app", &[]).success().text(), "hello\n");
    }
}

#[test]
fn source_text_can_be_left_out() {
    let sandbox =
        with_file("app.ts", "function f() { /* a trade secret */ }\nconsole.log(String(f).includes('trade'));\n");
    for (flags, is_there) in [(&["app.ts"][..], true), (&["app.ts", "--strip-source"], false)] {
        sandbox.compile(flags).success();
        assert_eq!(holds(&sandbox.read("app"), "a trade secret"), is_there);
        assert_eq!(sandbox.run("app", &[]).success().text(), format!("{is_there}\n"));
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_processor_is_used_only_on_request_and_missed_with_a_message() {
    let sandbox =
        with_file("app.ts", "let sum = 0.5;\nfor (let i = 0; i < 1000; i++) sum += i * 0.25;\nconsole.log(sum);\n");
    for (flags, has_avx) in [(&[][..], false), (&["--cpu", "skylake"], true)] {
        sandbox.compile(&[&["app.ts", "--emit", "obj"], flags].concat()).success();
        assert_eq!(
            capture(sandbox.command("objdump").args(["-d", "app.o"])).success().text().contains("vaddsd"),
            has_avx
        );
    }
    sandbox.compile(&["app.ts", "--cpu", "native"]).success();
    assert_eq!(sandbox.run("app", &[]).success().text(), "124875.5\n");
    // Valgrind's processor has no AVX-512.
    sandbox.compile(&["app.ts", "--cpu", "x86-64-v4"]).success();
    assert_fails(
        &capture(sandbox.command("valgrind").args(["-q", "--tool=none", "./app"])),
        126,
        &["x86-64-v4", "lacks avx512f"],
    );
    assert_fails(&sandbox.compile(&["app.ts", "--cpu", "abacus"]), 1, &["abacus is not known", "znver3"]);
}

#[test]
fn an_object_for_aarch64_lacks_nothing_but_the_runtime() {
    let sandbox = with_file("app.ts", CART);
    sandbox.compile(&["app.ts", "--emit", "obj", "--target", "aarch64-unknown-linux-gnu"]).success();
    let object = sandbox.read("app.o");
    let file = ElfFile64::<Endianness>::parse(&*object).unwrap();
    let wanted: Vec<_> =
        file.symbols().filter(|symbol| symbol.is_undefined()).map(|symbol| symbol.name().unwrap()).collect();
    assert!(wanted.contains(&"ingot_start") && wanted.iter().all(|name| name.starts_with("ingot_")), "{wanted:?}");
}

#[test]
fn a_supplied_runtime_is_linked_instead_of_the_embedded_one() {
    let sandbox = with_file("app.ts", HELLO);
    sandbox.write("empty.a", "!<arch>\n");
    assert_fails(&sandbox.compile(&["app.ts", "--runtime", "empty.a"]), 1, &["undefined"]);
    sandbox.compile(&["app.ts", "--runtime", env!("INGOT_RUNTIME_ARCHIVE")]).success();
    assert_eq!(sandbox.run("app", &[]).success().text(), "hello\n");
}

#[test]
fn the_packages_hold_a_compiler_that_works() {
    let sandbox = with_file("app.ts", HELLO);
    let script = support::test_files().with_file_name("scripts/package");
    let archives = capture(sandbox.command(script).arg("out").env("INGOT", INGOT).env("GZIP", "-1")).success().text();
    let (tarball, npm) = archives.trim_end().split_once('\n').unwrap();
    let listing = capture(sandbox.command("tar").args(["-tf", tarball])).success().text();
    assert_contains(&listing, &["/bin/ingot\n", "/completions/ingot.bash", "/docs/command-line.md", "/LICENSE"]);
    capture(sandbox.command("tar").args(["-xf", npm])).success();
    let manifest: serde_json::Value = serde_json::from_slice(&sandbox.read("package/package.json")).unwrap();
    let member = |name: &serde_json::Value| format!("package/{}", name.as_str().unwrap());
    assert!(holds(&sandbox.read(&member(&manifest["types"])), "declare module \"ingot:internals\""));
    let ingot = sandbox.path(&member(&manifest["bin"]["ingot"]));
    assert_eq!(capture(sandbox.command(ingot).args(["run", "app.ts"])).success().text(), "hello\n");
}
