import Foundation

/// What one run of a program has used, which `Process` does not tell.
struct Usage {
  let seconds: Double
  let processorSeconds: Double
  let peakKilobytes: Int

  /// Runs a program that must exit with a given status. Its output is dropped.
  init(of command: [String], environment: [String] = [], status expected: Int32) throws {
    let words = command.map { (word: String) in strdup(word) }
    let variables = environment.map { (variable: String) in strdup(variable) }
    defer { for text in words + variables { free(text) } }
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0)

    var child: pid_t = 0
    var status: Int32 = 0
    var usage = rusage()
    let start = ContinuousClock.now
    // The second byte of `status` is the exit status.
    guard posix_spawn(&child, command[0], &actions, nil, words + [nil], variables + [nil]) == 0,
      wait4(child, &status, 0, &usage) == child, status == expected << 8
    else { throw Measurement.Failure(description: "\(command) did not exit with \(expected)") }
    seconds = start.duration(to: .now) / .seconds(1)
    processorSeconds = [usage.ru_utime, usage.ru_stime].reduce(0) {
      $0 + Double($1.tv_sec) + Double($1.tv_usec) / 1e6
    }
    peakKilobytes = usage.ru_maxrss
  }
}
