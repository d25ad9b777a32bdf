import CMortalShim
import MortalSystem

/// Loads the agent into the programs that the tracer watches, and into no others.
///
/// A variable in the command's environment would reach the compiler too, and a script could drop
/// it. So each program's environment is changed as it starts, and the agent changes it back.
package struct AgentPreload {
  package enum Mode: String {
    /// Record the stack of every block.
    case blocks
    /// Also record which test made it.
    case tests
  }

  private let path: String
  private let mode: Mode
  private let file: File

  package init(libraryAt path: String, mode: Mode) throws(SystemError) {
    self.mode = mode
    file = try File(path: path)
    // The loader splits its list at these characters, and has no way to quote them.
    let isPlain = !path.contains { " :$".contains($0) }
    self.path = isPlain ? path : "/proc/\(getpid())/fd/\(file.descriptor)"
  }

  /// Call this while a process is stopped just after it has executed a program.
  func load(into process: pid_t) {
    let prefix = Array("LD_PRELOAD=".utf8)
    let environment = (try? File(path: ProcFS(thread: process).path("environ")).readAll()) ?? []
    let own = environment.split(separator: 0).last { $0.starts(with: prefix) }?.dropFirst(
      prefix.count)
    let libraries = Array(path.utf8) + (own.map { [UInt8(ascii: ":")] + $0 } ?? []) + [0]
    mortal_preload_agent(process, libraries.map(CChar.init(truncatingIfNeeded:)), mode.rawValue)
  }
}
