import CMortalShim

/// The process that mortal itself runs in.
package enum CurrentProcess {
  package static let processors = max(1, sysconf(Int32(_SC_NPROCESSORS_ONLN)))

  package static func exit(_ status: Int32) -> Never { CMortalShim.exit(status) }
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
