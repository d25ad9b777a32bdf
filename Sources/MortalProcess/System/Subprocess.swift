import CMortalShim

/// Runs helper programs.
enum Subprocess {
  /// Runs `arguments[0]` to its end and returns what it printed, or `nil` if it failed or hung.
  static func output(of arguments: [String], environment: [String]) -> [UInt8]? {
    var ends: [Int32] = [0, 0]
    guard pipe(&ends) == 0 else { return nil }
    let reader = File(descriptor: ends[0])
    let child = spawn(arguments, environment: environment, output: ends[1])
    close(ends[1])
    guard let child else { return nil }

    let output = try? reader.readAll()
    if output == nil { kill(child, SIGKILL) }
    var status: Int32 = 0
    while waitpid(child, &status, 0) < 0, mortal_errno() == EINTR { continue }
    return status == 0 ? output : nil
  }

  private static func spawn(_ arguments: [String], environment: [String], output: Int32) -> pid_t? {
    #if os(Linux)
      var actions = posix_spawn_file_actions_t()
    #else
      var actions: posix_spawn_file_actions_t?
    #endif
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO)
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)

    let argv = arguments.map { strdup($0) }
    let envp = environment.map { strdup($0) }
    defer { for string in argv + envp { free(string) } }
    var child: pid_t = 0
    let failure = posix_spawn(&child, arguments[0], &actions, nil, argv + [nil], envp + [nil])
    return failure == 0 ? child : nil
  }
}
