import Foundation
import TestSupport
import Testing

@testable import MortalImage
@testable import MortalLinux

/// Mortal gives way when memory runs out, and overwrites nothing that it should not.
@Suite struct HarmTests {
  private let folder = Workspace.newFolder()

  private func mortal(_ words: String...) throws -> Child.Result {
    try Child.run([Workspace.mortal] + words, directory: folder)
  }

  private func killPriority(of process: pid_t) -> String? {
    ProcFS.lines(of: "/proc/\(process)/oom_score_adj").first
  }

  @Test func theKernelWouldKillMortalBeforeTheProgram() throws {
    let child = try Child([Workspace.mortal, "run", "--", Fixture.scenarios(), "end", "serve"])
    let program = try child.waitUntilReady()
    #expect(killPriority(of: child.id) == "1000")
    #expect(killPriority(of: program) == killPriority(of: getpid()))
  }

  @Test(
    .enabled(if: RunningService.canBeLookedAt, "needs to attach to a process"),
    arguments: ["raise(SIGKILL)", "(errno=ENOMEM,abort())"])
  func runningOutOfMemoryIsAMessage(fault: String) throws {
    let service = try RunningService()
    let library = try Fixture.c("broken_reader", ["-shared", "-fPIC", "-DFAULT=\(fault)"])
    let result = try Child.run(Preload.command(library) + [Workspace.mortal, "leaks", service.id])
    #expect(result.status == 2)
    #expect(result.errors.contains("ran out of memory"))
    try service.grow()
  }

  @Test(.enabled(if: RunningService.canBeLookedAt, "needs to attach to a process"))
  func aLookIsRefusedOnlyIfItWouldNotFit() throws {
    func census(of command: [String]) throws -> Child.Result {
      let child = try Child(command)
      let script = "ulimit -v 1200000; exec \"$0\" census \(try child.waitUntilReady())"
      defer { child.finishInput() }
      return try Child.run(["sh", "-c", script, Workspace.mortal])
    }
    // Its stacks reserve 1.6 GB, and nearly all of that is dead.
    #expect(try census(of: [Fixture.scenarios(), "deepStacks"]).status == 0)
    let refusal = try census(of: [Fixture.scenarios(), "reserve"])
    #expect(refusal.status == 2)
    #expect(refusal.errors.contains("so it was not read"))
  }

  @Test func onlyTheLivePartOfAStackIsCopied() throws {
    let child = try Child([Fixture.scenarios(), "deepStacks"])
    let process = try FrozenProcess.copy(ofRunning: child.waitUntilReady()).copy
    #expect(process.stacks.count == 201)
    #expect(process.touchedParts(of: process.stackRanges).totalSize < 201 * 32 << 10)
  }

  @Test(arguments: ["--output", "--snapshot", "--write-baseline"], [false, true])
  func aProgramIsNeverOverwritten(option: String, isInScript: Bool) throws {
    let program = folder.appending(path: "App")
    try FileManager.default.copyItem(atPath: Fixture.scenarios(), toPath: program.path)
    let original = try Data(contentsOf: program)
    let command = isInScript ? ["sh", "-c", "./App surroundings"] : ["./App", "surroundings"]
    let result = try Child.run(
      [Workspace.mortal, "run", option, "App", "--"] + command, directory: folder)
    #expect(result.status == 2)
    #expect(result.errors.contains("would replace"))
    #expect(result.output == "")
    #expect(try Data(contentsOf: program) == original)
  }

  @Test(arguments: ["--output", "--write-baseline"])
  func aSnapshotMayNotShareItsFile(option: String) throws {
    let result = try mortal("run", option, "both", "--snapshot", "./both", "--", "echo", "ran")
    #expect(result.status == 2)
    #expect(result.errors.contains("both name"))
    #expect(result.output == "")
  }

  @Test func aBaselineOutlivesACommandThatFailedButNotOneThatWasInterrupted() throws {
    let file = folder.appending(path: "known.json")
    let program = try Fixture.scenarios()
    _ = try mortal("run", "--write-baseline", file.path, "--", program, "retain")
    let original = try Data(contentsOf: file)
    for ending in [["exit", "1"], ["crash"]] {
      let failed = try Child.run(
        [Workspace.mortal, "run", "--write-baseline", file.path, "--", program, "end"] + ending)
      #expect(failed.status == 3)
      #expect(failed.errors.contains("did not replace the baseline"))
      #expect(try Data(contentsOf: file) == original)
    }

    let server = try Child([
      Workspace.mortal, "run", "--write-baseline", file.path, "--", program, "end", "serve",
    ])
    _ = try server.waitUntilReady()
    kill(-server.id, SIGINT)
    #expect(try server.wait().errors.contains("wrote the baseline"))
  }

  /// The file is sparse, and larger than any machine's memory.
  @Test(arguments: [
    ("", ["leaks", "huge"], "neither a core file nor a snapshot"),
    ("MORTAL\r\n", ["census", "huge"], "is larger than"),
    ("", ["leaks", "1", "--baseline", "huge"], "cannot read the baseline"),
    ("{", ["leaks", "1", "--baseline", "huge"], "is larger than 256 MB"),
    ("{", ["check", ".", "--config", "huge"], "is larger than 16 MB"),
    ("junk", ["nib", "show", "huge"], "huge"),
    ("<", ["nib", "show", "huge"], "is larger than 256 MB"),
    ("junk", ["archive", "show", "huge"], "huge"),
    ("bplist00", ["archive", "show", "huge"], "is larger than"),
  ])
  func aHugeFileIsRefusedUnread(start: String, command: [String], cause: String) throws {
    let file = folder.appending(path: "huge")
    try Data(start.utf8).write(to: file)
    defer { unlink(file.path) }
    try #require(truncate(file.path, 1 << 40) == 0)
    let result = try Child.run([Workspace.mortal] + command, directory: folder)
    #expect(result.status == 2)
    #expect(result.errors.contains(cause))
    #expect(!result.errors.contains("ran out of memory"))
  }
}
