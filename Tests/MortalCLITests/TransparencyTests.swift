import Foundation
import TestSupport
import Testing

/// The program behaves under mortal as it would alone.
@Suite struct TransparencyTests {
  private func server(_ scenario: String) throws -> (mortal: Child, program: pid_t) {
    let child = try Child([Workspace.mortal, "run", "--", Fixture.scenarios(), "end", scenario])
    return (child, try child.waitUntilReady())
  }

  @Test func itsStreamsArgumentsEnvironmentAndSignalsAreItsOwn() throws {
    let command = [try Fixture.scenarios(), "surroundings", "--help", "", "a b"]
    let report = Workspace.newFolder().appending(path: "report").path
    let alone = try Child.run(["nohup"] + command, input: "typed\n")
    let traced = try Child.run(
      ["nohup", Workspace.mortal, "run", "-o", report, "--"] + command, input: "typed\n")
    #expect(alone.output.hasSuffix("typed\n"))
    #expect(traced.output == alone.output)
    #expect(traced.errors == alone.errors)
  }

  @Test(arguments: [SIGINT, SIGTERM], [false, true])
  func aSignalEndsTheProgramAndNotTheReport(signal: Int32, toGroup: Bool) throws {
    let (mortal, _) = try server("serve")
    kill(toGroup ? -mortal.id : mortal.id, signal)
    let result = try mortal.wait()
    #expect(result.errors.contains("closure in Session.start()"))
    #expect(result.errors.contains("was ended by signal \(signal)"))
    #expect(result.status == 3)
  }

  @Test(arguments: [false, true]) func aSignalArrivesOnce(toGroup: Bool) throws {
    let (mortal, _) = try server("countInterrupts")
    kill(toGroup ? -mortal.id : mortal.id, SIGINT)
    let result = try mortal.wait()
    #expect(result.output.hasSuffix("interrupts 1\n"))
    #expect(result.status == 1)
  }

  @Test(arguments: [false, true]) func aSignalThatIsWaitedForArrivesOnce(toGroup: Bool) throws {
    let mortal = try Child([
      Workspace.mortal, "run", "--", Fixture.scenarios(), "blockedInterrupts",
    ])
    _ = try mortal.waitUntilReady()
    try mortal.waitUntilAsleep()
    kill(toGroup ? -mortal.id : mortal.id, SIGINT)
    #expect(try mortal.wait().output.hasSuffix("interrupts 1\n"))
  }

  @Test(arguments: [
    (SIGCHLD, "received"), (SIGWINCH, "received"), (SIGPIPE, "received"), (SIGCONT, "received"),
    (SIGUSR1, "interrupted"),
  ])
  func onlyASignalWithAHandlerInterruptsACall(signal: Int32, outcome: String) throws {
    let (mortal, program) = try server("receive")
    try mortal.waitUntilAsleep()
    kill(program, signal)
    if outcome == "received" {
      try mortal.waitUntilAsleep()
      mortal.send("!")
    }
    #expect(try mortal.wait().output.hasSuffix(outcome + "\n"))
  }

  @Test func aForkCountsOnlyItsOwnLeaks() throws {
    let (report, _) = try JSONReport.of([Fixture.scenarios(), "forks"])
    #expect(report.programs.count == 3)
    #expect(report.findings.map(\.count) == [8])
    #expect(report.findings.first?.retained.map(\.count) == [8])
  }

  @Test func aStoppedProgramStaysStoppedUntilItIsContinued() throws {
    let (mortal, program) = try server("serve")
    kill(program, SIGSTOP)
    try eventually("it stops") { state(ofProcess: program) == "t" }
    mortal.finishInput()
    usleep(200_000)
    #expect(!mortal.output.contains("finished"))
    kill(program, SIGCONT)
    #expect(try mortal.wait().output.contains("finished"))
  }

  @Test func theProgramRunsOnWhenMortalIsKilled() throws {
    let (mortal, _) = try server("serve")
    kill(mortal.id, SIGKILL)
    #expect(try mortal.wait().status == -SIGKILL)
    mortal.finishInput()
    try eventually("the program finishes") { mortal.output.contains("finished") }
  }

  @Test(arguments: [nil, "1"]) func controlCOnATerminalGivesAReport(noColor: String?) throws {
    var master = Int32(0)
    var slave = Int32(0)
    var name = [CChar](repeating: 0, count: 256)
    try #require(openpty(&master, &slave, &name, nil, nil) == 0)
    defer { for descriptor in [master, slave] { close(descriptor) } }
    _ = fcntl(master, F_SETFL, O_NONBLOCK)
    var screen = ""
    func shows(_ text: String) -> Bool {
      var bytes = [UInt8](repeating: 0, count: 4096)
      let count = read(master, &bytes, bytes.count)
      screen += String(decoding: bytes.prefix(max(0, count)), as: UTF8.self)
      return screen.contains(text)
    }

    let mortal = try Child(
      [Workspace.mortal, "run", "--", Fixture.scenarios(), "end", "countInterrupts"],
      environment: ["NO_COLOR": noColor, "TERM": "xterm"],
      terminal: String(decoding: name.prefix { $0 != 0 }.map(UInt8.init), as: UTF8.self))
    try eventually("the program is ready") { shows("ready") }
    write(master, "\u{3}", 1)
    try eventually("the report is shown") { shows("looked at") }
    #expect(screen.contains("interrupts 1"))
    #expect(screen.contains("\u{1b}[1;31merror:") == (noColor == nil))
    #expect(try mortal.wait().status == 1)
  }
}
