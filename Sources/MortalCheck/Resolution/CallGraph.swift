/// The calls that are known to lead to each function of the project.
final class CallGraph {
  /// How many calls were given a closure or `self`, and could not be followed.
  private(set) var unfollowedCallCount = 0

  private var callsByCallee: [Function: [ProgramPoint]] = [:]
  /// The same by caller, for the callees that have been asked about.
  private var groupedCalls: [Function: [Function: [ProgramPoint]]] = [:]
  private var deinitializersByCallee: [Function: [Function]] = [:]
  private var unresolvedNames: Set<Name> = []
  private var unresolvedOwnMethods: Set<Function> = []

  func addCall(to callee: Function, at point: ProgramPoint) {
    callsByCallee[callee, default: []].append(point)
    if point.function.kind == .deinitializer {
      deinitializersByCallee[callee, default: []].append(point.function)
    }
  }

  /// Notes a use of a method that may lead to any method of that name: a call through a protocol,
  /// a call on a receiver of unknown type, or a method that is passed as a closure.
  func addUnresolvedCall(named name: Name, in caller: Function) {
    unresolvedNames.insert(name)
    if let namesakes = caller.owner?.members[name]?.functions {
      unresolvedOwnMethods.formUnion(namesakes)
    }
  }

  func countUnfollowedCall() { unfollowedCallCount += 1 }

  func calls(to callee: Function) -> [ProgramPoint] { callsByCallee[callee] ?? [] }

  func deinitializers(calling callee: Function) -> [Function] {
    deinitializersByCallee[callee] ?? []
  }

  /// It may be asked only when every call has been added.
  func calls(to callee: Function, from caller: Function) -> [ProgramPoint] {
    if groupedCalls[callee] == nil {
      groupedCalls[callee] = Dictionary(grouping: calls(to: callee), by: \.function)
    }
    return groupedCalls[callee]?[caller] ?? []
  }

  func hasUnresolvedCall(named name: Name) -> Bool { unresolvedNames.contains(name) }

  /// Whether a method's own type has an unresolved call of its name. No other call can lead to a
  /// private method.
  func hasUnresolvedOwnCall(to method: Function) -> Bool { unresolvedOwnMethods.contains(method) }
}
