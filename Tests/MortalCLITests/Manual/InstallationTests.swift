import Foundation
import TestSupport
import Testing

/// The three ways of docs/install.md. CI runs `scripts/package` itself, and unpacks the archive.
@Suite struct InstallationTests {
  private static let prefix = URL(filePath: Workspace.mortal).appending(path: "../..").standardized
    .path

  @Test(
    .enabled(
      if: Workspace.isPackaged || Workspace.isCI,
      "needs MORTAL_UNDER_TEST to name an unpacked archive"))
  func theArchiveNeedsOnlyTheSystemsOwnLibraries() throws {
    let programs = [Workspace.mortal, Self.prefix + "/lib/mortal/llvm-symbolizer"]
    let loaded = try Child.run(["ldd"] + programs).output.matches(of: /(\S+) => (\S+)/)
    let foreign = Set(loaded.filter { !$0.2.hasPrefix(Self.prefix) }.map { String($0.1) })
    let stated = try Workspace.text(of: "docs/install.md")
    #expect(loaded.count > foreign.count && foreign.contains("libc.so.6"))
    #expect(foreign.filter { !stated.contains("`\($0)`") } == [])

    let wall = Workspace.products.appending(path: "LeakyWall").path
    let result = try Child.run(
      ["env", "-i", Workspace.mortal, "run", "--", wall], directory: URL(filePath: "/"))
    #expect(result.status == 1 && result.errors.contains("WallScreen.swift:8"))
  }

  @Test(
    .enabled(
      if: Workspace.isPackaged || Workspace.isCI,
      "needs MORTAL_UNDER_TEST to name an unpacked archive"))
  func mortalHeapWorksAwayFromTheArchive() throws {
    let alone = Workspace.newFolder().appending(path: "mortal-heap").path
    try FileManager.default.copyItem(atPath: Self.prefix + "/bin/mortal-heap", toPath: alone)
    let libraries = try Child.run(["ldd", alone]).output.matches(of: /(\S+) =>/).map(\.1)
    #expect(libraries.sorted() == ["libc.so.6", "libgcc_s.so.1", "libm.so.6", "libstdc++.so.6"])

    let wall = Workspace.products.appending(path: "LeakyWall").path
    let result = try Child.run(["env", "-i", alone, "run", "--", wall])
    #expect(result.status == 1 && result.errors.contains("mortal: 5 findings"), "\(result)")
    #expect(try Child.run([alone, "check", "."]).errors.contains("Use 'mortal check'"))
  }

  @Test(arguments: [
    ("ar", "archive"), ("archive ''", "show convert"), ("run --fa", "--fail-on"),
    ("leaks 1 --format s", "sarif"), ("run -- ./App --f", ""), ("census -o ''", ""),
  ])
  func bashCompletes(words: String, completions: String) throws {
    let script = """
      eval "$("$0" --generate-completion-script bash)"
      COMP_WORDS=(mortal \(words)); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
      _mortal; echo "${COMPREPLY[*]}"
      """
    let result = try Child.run(["bash", "-c", script, Workspace.mortal])
    #expect(
      result.errors == ""
        && Set(result.output.split(whereSeparator: \.isWhitespace))
          == Set(completions.split(separator: " "))
    )
  }

  @Test(.enabled(if: Workspace.isCI, "builds the whole package again, so only CI runs it"))
  func aPackageThatDependsOnATagHasTheLibrariesTheToolAndThePlugin() throws {
    let folder = Workspace.newFolder()
    let setUp = """
      mkdir swift-mortal && git -C "$0" ls-files -co --exclude-standard -z | tar -C "$0" --null -T - -c | tar -C swift-mortal -x
      cd swift-mortal && git init -q && git add -A
      git -c user.name=test -c user.email=test@example.com commit -qm Release
      git tag "$("$1" --version | cut -d' ' -f2)"
      cd .. && cp -R "$0/Tests/Fixtures/Dependent" App && sed -i "s|<location>|file://$PWD|" App/Package.swift
      """
    let made = try Child.run(
      ["bash", "-ec", setUp, Workspace.package.path, Workspace.mortal], directory: folder)
    try #require(made.status == 0, "\(made.errors)")

    let commands = try Manual.commands(in: "docs/install.md").filter(
      Manual.needsADependentPackage)
    let results = try commands.map {
      try Child.run(["sh", "-c", $0], directory: folder.appending(path: "App"))
    }
    try #require(
      commands == ["swift run mortal run -- swift run App", "swift package mortal check"])
    #expect(
      results[0].output == "2026 2026\ntrue 2026 2026\nApp.Team 50\n0\nold\nAda ios\n",
      "\(results[0].errors)")
    #expect(results[0].status == 1 && results[0].errors.contains("closure in Screen.open()"))
    #expect(results[1].status == 1 && results[1].output.contains("App.swift:11:"), "\(results[1])")
    #expect(results[1].output.contains("1 finding, and 1 silenced"))

    try checkOtherCommands(in: folder.appending(path: "App"))
  }

  private func checkOtherCommands(in package: URL) throws {
    func swift(_ words: String...) throws -> String {
      let result = try Child.run(["swift"] + words, directory: package)
      return result.output + result.errors
    }
    let stacks = try swift("package", "mortal", "run", "--stacks", "--", ".build/debug/App")
    #expect(stacks.contains(/allocated: .*App.swift/))

    let tests = try swift("run", "--skip-build", "mortal", "test")
    #expect(tests.contains("mortal: no leaks in AppPackageTests.xctest"))

    let service = try GrowingService("sessions")
    let growth = try swift(
      "run", "--skip-build", "mortal", "watch", service.id, "--between", service.load, "--rounds",
      "2")
    #expect(growth.contains("a round: Store.sessions"))
  }
}
