/// The calls that are known to lead to each function of the project.
final class CallGraph {
  private var callsByCallee: [Function: [ProgramPoint]] = [:]
  private var unresolvedNames: Set<Name> = []

  func addCall(to callee: Function, at point: ProgramPoint) {
    callsByCallee[callee, default: []].append(point)
  }

  /// Notes a use of a method that may lead to any method of that name: a call through a protocol,
  /// a call on a receiver of unknown type, or a method that is passed as a closure.
  func addUnresolvedCall(named name: Name) { unresolvedNames.insert(name) }

  func calls(to callee: Function) -> [ProgramPoint] { callsByCallee[callee] ?? [] }

  func hasUnresolvedCall(named name: Name) -> Bool { unresolvedNames.contains(name) }
}
