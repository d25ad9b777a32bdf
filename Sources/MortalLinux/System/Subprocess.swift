import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Runs helper programs.
///
/// Foundation's `Process` would link all of Foundation, and start a thread that waits for children,
/// which would take the tracer's events.
package enum Subprocess {
  /// Where a shell would find `program`.
  package static func find(_ program: String) -> String? {
    let folders = ProcessInfo.processInfo.environment["PATH"]?.split(separator: ":") ?? []
    return folders.lazy.map { "\($0)/\(program)" }.first(
      where: FileManager.default.isExecutableFile)
  }

  /// A program that lies beside the `swift` in `PATH`.
  package static func findInToolchain(_ program: String) -> String? {
    guard let swift = find("swift") else { return nil }
    let path =
      URL(filePath: swift).resolvingSymlinksInPath().deletingLastPathComponent().path + "/"
      + program
    return FileManager.default.isExecutableFile(atPath: path) ? path : find(program)
  }

  /// Runs `arguments[0]` to its end and returns what it printed, or `nil` if it failed or hung.
  package static func output(of arguments: [String], environment: [String: String]) -> [UInt8]? {
    var ends: [Int32] = [0, 0]
    guard pipe(&ends) == 0 else { return nil }
    let reader = File(descriptor: ends[0])
    let child = spawn(arguments, environment: environment, sharing: ends[1], as: STDOUT_FILENO)
    close(ends[1])
    guard let child else { return nil }

    let output = try? reader.readAll()
    if output == nil { kill(child, SIGKILL) }
    return reap(child) == 0 ? output : nil
  }

  /// Waits for a child to end, and returns its status as `waitpid` gives it.
  static func reap(_ child: pid_t) -> Int32 {
    var status: Int32 = 0
    while waitpid(child, &status, 0) < 0, errno == EINTR { continue }
    return status
  }

  /// Starts the shell with no signal blocked, and with standard error as its output too.
  static func spawn(shellCommand command: String) throws(SystemError) -> pid_t {
    #if os(Linux)
      var actions = posix_spawn_file_actions_t()
      var attributes = posix_spawnattr_t()
    #else
      var actions: posix_spawn_file_actions_t?
      var attributes: posix_spawnattr_t?
    #endif
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO)
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    var none = sigset_t()
    sigemptyset(&none)
    posix_spawnattr_setsigmask(&attributes, &none)
    posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK))

    let argv = ["sh", "-c", command].map { (word: String) in strdup(word) }
    let envp = ProcessInfo.processInfo.environment.map { name, value in strdup("\(name)=\(value)") }
    defer { for string in argv + envp { free(string) } }
    var child: pid_t = 0
    errno = posix_spawn(&child, "/bin/sh", &actions, &attributes, argv + [nil], envp + [nil])
    guard errno == 0 else { throw .last }
    return child
  }

  /// Starts a program with `descriptor` as one of its standard streams, and nothing as the others.
  static func spawn(
    _ arguments: [String], environment: [String: String], sharing descriptor: Int32,
    as stream: Int32
  ) -> pid_t? {
    #if os(Linux)
      var actions = posix_spawn_file_actions_t()
    #else
      var actions: posix_spawn_file_actions_t?
    #endif
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_adddup2(&actions, descriptor, stream)
    for other in STDIN_FILENO...STDERR_FILENO where other != stream {
      posix_spawn_file_actions_addopen(&actions, other, "/dev/null", O_RDWR, 0)
    }

    let argv = arguments.map { strdup($0) }
    let envp = environment.map { name, value in strdup("\(name)=\(value)") }
    defer { for string in argv + envp { free(string) } }
    var child: pid_t = 0
    let failure = posix_spawn(&child, arguments[0], &actions, nil, argv + [nil], envp + [nil])
    return failure == 0 ? child : nil
  }
}
