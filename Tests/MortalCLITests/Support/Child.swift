import Foundation
import Synchronization
import TestSupport
import Testing

/// A process that a test started, in a session of its own, with files or a terminal for output.
final class Child {
  struct Result {
    /// The exit status, or the negated signal that ended it.
    var status: Int32
    var output: String
    var errors: String
  }

  /// A child has its parent's descriptors until it executes. If another test had just written a
  /// program through one of them, running that program would fail with "text file busy".
  private static let spawning = Mutex(())

  let id: pid_t

  private let folder = Workspace.newFolder()
  private var input: Int32
  private var isReaped = false

  /// Starts a command. With `terminal`, the path of one, it has that for all three streams.
  init(
    _ command: [String], environment: [String: String?] = [:], directory: URL = Workspace.package,
    terminal: String? = nil
  ) throws {
    var ends: [Int32] = [0, 0]
    try #require(
      socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0)
    defer { close(ends[0]) }
    input = ends[1]

    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_adddup2(&actions, ends[0], 0)
    for stream: Int32 in terminal == nil ? [1, 2] : [0, 1, 2] {
      let path = terminal ?? folder.appending(path: "\(stream)").path
      posix_spawn_file_actions_addopen(&actions, stream, path, O_RDWR | O_CREAT, 0o600)
    }
    // Other tests' descriptors must not reach the child.
    for descriptor: Int32 in 3..<256 { posix_spawn_file_actions_addclose(&actions, descriptor) }

    var attributes = posix_spawnattr_t()
    var signals = sigset_t()
    posix_spawnattr_init(&attributes)
    posix_spawnattr_setsigmask(&attributes, &signals)
    sigfillset(&signals)
    posix_spawnattr_setsigdefault(&attributes, &signals)
    let newSession: Int32 = 0x80
    posix_spawnattr_setflags(
      &attributes, Int16(newSession | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))

    var variables = ProcessInfo.processInfo.environment
    // Otherwise each package that a test builds would compile the system's modules again.
    variables["SWIFTPM_TESTS_MODULECACHE"] = Workspace.products.appending(path: "ModuleCache").path
    for (name, value) in environment { variables[name] = value }
    let argv = (["env", "-C", directory.path] + command).map { strdup($0) }
    let envp = variables.map { strdup("\($0)=\($1)") }
    defer { for string in argv + envp { free(string) } }
    var id: pid_t = 0
    let failure = Self.spawning.withLock { _ in
      posix_spawnp(&id, "env", &actions, &attributes, argv + [nil], envp + [nil])
    }
    try #require(failure == 0)
    self.id = id
  }

  deinit {
    guard !isReaped else { return }
    kill(-id, SIGKILL)
    waitpid(id, nil, 0)
  }

  /// Runs a command to its end, with `input` on its standard input.
  static func run(
    _ command: [String], environment: [String: String?] = [:], directory: URL = Workspace.package,
    input: String = ""
  ) throws -> Result {
    let child = try Child(command, environment: environment, directory: directory)
    child.finishInput(with: input)
    return try child.wait()
  }

  /// Whether a program that some tests need is there.
  static func canRun(_ command: String...) -> Bool { (try? run(command))?.status == 0 }

  var output: String { text(of: 1) }

  func send(_ text: String) { Glibc.send(input, text, text.utf8.count, Int32(MSG_NOSIGNAL)) }

  func finishInput(with text: String = "") {
    send(text)
    close(input)
    input = -1
  }

  func wait() throws -> Result {
    var status: Int32 = 0
    try eventually("the command ends", within: 3600) { waitpid(id, &status, WNOHANG) == id }
    isReaped = true
    return Result(
      status: status & 0x7f == 0 ? status >> 8 : -(status & 0x7f), output: output,
      errors: text(of: 2))
  }

  /// Waits for a scenario to print `ready`, and returns the process id that it gives.
  func waitUntilReady() throws -> pid_t {
    try eventually("the program is ready") { output.contains("\n") }
    return try #require(pid_t(output.dropFirst("ready ".count).prefix(while: \.isNumber)))
  }

  /// Waits until its threads and those of its children have done all that they can.
  ///
  /// One thread may wake another while they are read, so two readings in a row must agree.
  func waitUntilAsleep() throws {
    var earlier: [String] = []
    try eventually("every thread sleeps") {
      let reading = Self.threadStates(under: id)
      defer { earlier = reading }
      return reading == earlier && reading.allSatisfy { $0.hasPrefix("State:\tS") }
    }
  }

  /// Each thread's state, with how often it has gone to sleep.
  private static func threadStates(under process: pid_t) -> [String] {
    let folder = "/proc/\(process)/task/"
    let threads = (try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []
    return threads.sorted().flatMap { thread in
      let status = procText(at: folder + thread + "/status").split(separator: "\n")
      let reading = status.filter { $0.hasPrefix("State") || $0.hasPrefix("voluntary") }.joined()
      let children = procText(at: folder + thread + "/children").split(separator: " ")
      // The agent's copy stays a zombie for a while if mortal is killed, and a zombie never sleeps.
      let living = children.compactMap { pid_t($0) }.filter { state(ofProcess: $0) != "Z" }
      return [reading] + living.flatMap(threadStates(under:))
    }
  }

  private func text(of stream: Int) -> String {
    String(
      decoding: (try? Data(contentsOf: folder.appending(path: "\(stream)"))) ?? Data(),
      as: UTF8.self)
  }
}

private func procText(at path: String) -> String {
  String(decoding: (try? FileHandle(forReadingAtPath: path)?.readToEnd()) ?? Data(), as: UTF8.self)
}

/// The letter with which the kernel says whether a process runs, sleeps, is stopped or has ended.
func state(ofProcess id: pid_t) -> Character? {
  procText(at: "/proc/\(id)/stat").split(separator: ") ").last?.first
}

/// Waits for a condition. The limit only keeps a failure from hanging the tests.
func eventually(_ what: Comment, within seconds: Int = 600, _ condition: () -> Bool) throws {
  let deadline = ContinuousClock.now + .seconds(seconds)
  var pause: UInt32 = 2000
  while !condition() {
    try #require(ContinuousClock.now < deadline, what)
    usleep(pause)
    // A long wait, as for a build, should leave the processor to what it waits for.
    pause = min(pause + pause / 16, 50_000)
  }
}
