import Foundation
import TestSupport
import Testing

@Suite struct CommandLineTests {
  private func mortal(_ arguments: String...) throws -> Child.Result {
    try Child.run([Workspace.mortal] + arguments)
  }

  private func expectRefusal(
    _ result: Child.Result, saying parts: String...,
    sourceLocation: SourceLocation = #_sourceLocation
  ) {
    #expect(result.status == 2, sourceLocation: sourceLocation)
    #expect(!result.errors.contains("no leaks"), sourceLocation: sourceLocation)
    for part in parts { #expect(result.errors.contains(part), sourceLocation: sourceLocation) }
  }

  @Test func theReadmeShowsLeakyWallsRealReport() throws {
    let program = Workspace.products.appending(path: "LeakyWall").path
    let result = try mortal("run", "--fail-on", "never", "--", program)
    for page in ["README.md", "docs/findings.md"] {
      let finding = try #require(Manual.blocks(of: "text", in: page).first)
      #expect(result.errors.contains(finding), "\(page)")
    }
    #expect(result.errors.contains("mortal: 5 findings in LeakyWall"))
    let line = try Workspace.line(
      containing: "onPost = {", in: "Examples/LeakyWall/WallScreen.swift")
    #expect(result.errors.contains("Examples/LeakyWall/WallScreen.swift:\(line ?? 0)\n"))
    #expect(result.status == 0)
  }

  @Test func aCleanRunSaysOneLine() throws {
    let result = try mortal("run", "--", Fixture.scenarios(), "clean")
    #expect(
      result.errors.wholeMatch(of: /mortal: no leaks in App; looked at \d+ objects? \(.*\)\n/)
        != nil)
    #expect(result.status == 0 && result.output.isEmpty)
  }

  @Test(
    arguments: [("proved", 0), ("probable", 1), ("suspect", 1), ("never", 0)] as [(String, Int32)])
  func failOnSetsTheStatus(level: String, status: Int32) throws {
    #expect(try mortal("run", "--fail-on=\(level)", Fixture.scenarios(), "retain").status == status)
  }

  @Test func helpAndVersionGoToStandardOutput() throws {
    #expect(try mortal("--version").output.wholeMatch(of: /mortal \d+\.\d+\.\d+\n/) != nil)
    #expect(try mortal("--help").output.contains("SUBCOMMANDS:\n  run"))
    let help = try mortal("run", "-h")
    #expect(help.status == 0 && help.output.contains("--fail-on <proved|probable|suspect|never>"))
    #expect(try mortal("help", "run").output == help.output)
  }

  @Test func aMistypedWordGetsTheNearestOne() throws {
    expectRefusal(
      try mortal("run", "--fromat", "json", "--", "true"), saying: "Did you mean '--format'?")
    expectRefusal(
      try mortal("run", "--fail-on", "prove", "--", "true"), saying: "Did you mean 'proved'?")
    expectRefusal(try mortal("rnu"), saying: "Did you mean 'run'?")
    expectRefusal(try mortal("./Server"), saying: "mortal run -- ./Server")
    expectRefusal(try mortal("run", "--output", "--", "true"), saying: "missing value")
    expectRefusal(try mortal("run", "--"), saying: "missing the command")
    expectRefusal(try mortal(), saying: "missing a subcommand")
  }

  @Test func aCommandThatCannotRunIsNamed() throws {
    expectRefusal(
      try mortal("run", "--", "no-such-thing"), saying: "'no-such-thing': no such command")
    expectRefusal(try mortal("run", "--", "./Package.swift"), saying: "source code", "swiftc")
    expectRefusal(try mortal("run", "--", "./Sources"), saying: "it is a folder")
    expectRefusal(try mortal("run", "--", "./README.md"), saying: "permission denied", "chmod +x")
  }

  @Test func aCommandWithNoSwiftProgramIsNotCalledClean() throws {
    expectRefusal(try mortal("run", "--", "true"), saying: "started no Swift program")
    expectRefusal(try mortal("run", "--", "false"), saying: "started no Swift program", "status 1")
  }

  @Test(arguments: ["/no/such/folder/report.txt", "Sources"])
  func anUnwritableOutputIsRefusedBeforeTheCommandRuns(path: String) throws {
    let result = try mortal("run", "-o", path, "--", "echo", "ran")
    expectRefusal(result, saying: "cannot write the report to '\(path)'")
    #expect(result.output.isEmpty)
  }

  @Test func anEarlierReportOutlivesARunThatCouldNotLook() throws {
    let folder = Workspace.newFolder()
    let file = folder.appending(path: "report.txt")
    try "earlier".write(to: file, atomically: false, encoding: .utf8)
    #expect(try mortal("run", "-o", file.path, "--", "true").status == 2)
    #expect(try String(contentsOf: file, encoding: .utf8) == "earlier")
    #expect(try mortal("run", "-o", file.path, "--", Fixture.scenarios(), "clean").errors.isEmpty)
    #expect(try String(contentsOf: file, encoding: .utf8).hasPrefix("mortal: no leaks"))
    #expect(try FileManager.default.contentsOfDirectory(atPath: folder.path) == ["report.txt"])
  }

  @Test func aFullDiskDoesNotLoseTheReport() throws {
    let result = try mortal("run", "-o", "/dev/full", "--", Fixture.scenarios(), "leak")
    expectRefusal(result, saying: "no space left", "closure in Session.start()")
  }

  @Test(arguments: [
    ("SYS_ptrace", "tracing is not permitted"), ("SYS_process_vm_readv", "reading its memory"),
  ])
  func aSandboxThatForbidsLookingIsNamed(call: String, cause: String) throws {
    let sandbox = try Fixture.c("sandbox", ["-DDENIED=\(call)"])
    let result = try Child.run([
      sandbox, Workspace.mortal, "run", "--", Fixture.scenarios(), "leak",
    ])
    expectRefusal(result, saying: cause, "SYS_PTRACE")
  }

  @Test func aProgramCanHaveOnlyOneTracer() throws {
    let result = try mortal("run", "--", Workspace.mortal, "run", "--", "echo", "ran")
    #expect(result.errors.contains("already traced by process"))
    #expect(result.errors.contains("exited with status 2"))
    #expect(result.output.isEmpty)
  }

  @Test func aStaticExecutableIsRefused() throws {
    let program = try Fixture.swift("Benchmarks/Workloads/Load.swift", ["-static-executable"])
    expectRefusal(
      try mortal("run", "--", program, "2", "1", "plain"), saying: "static", "-static-stdlib")
  }

  @Test func aRuntimeThatCannotBeReadIsRefusedEvenBesideAGoodOne() throws {
    let strange = try Fixture.c("strange_runtime")
    expectRefusal(try mortal("run", "--", strange), saying: "not a version that mortal can read")
    let both = try mortal(
      "run", "--", "sh", "-c", #""$0" clean; "$1""#, Fixture.scenarios(), strange)
    #expect(both.status == 2 && both.errors.contains("could not look at 1 program"))
  }
}
