import CMortalShim

/// The process that mortal itself runs in.
package enum CurrentProcess {
  package static let processors = max(1, sysconf(Int32(_SC_NPROCESSORS_ONLN)))

  package static func exit(_ status: Int32) -> Never { CMortalShim.exit(status) }

  /// From now on, running out of memory prints `message` and exits with `status`.
  package static func reportExhaustion(with message: String, status: Int32) {
    mortal_report_exhaustion(message, status)
  }

  /// Starts again in a child process, so that someone is left to report it if the kernel kills that.
  package static func continueInChild() { mortal_continue_in_child(CommandLine.unsafeArgv) }
}

/// This process's environment variables.
package enum Environment {
  package static subscript(name: String) -> String? { getenv(name).map { String(cString: $0) } }

  /// Every variable, as `NAME=value`.
  static var entries: [String] {
    guard let list = mortal_environment() else { return [] }
    return (0...).lazy.map { list[$0] }.prefix { $0 != nil }.compactMap {
      $0.map { String(cString: $0) }
    }
  }
}
