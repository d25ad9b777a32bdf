import MortalHeap
import MortalProcess
import MortalReport

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Why an object is alive, as the helper tells it.
package struct Explanation: Codable, Hashable, Sendable {
  /// `nil` if the heap could not be read.
  var cause: Survival.Cause?
  /// The chain and its fix, or else the reason why there is none.
  var lines: [String]
  var isShared = false

  init(missingBecause reason: some CustomStringConvertible) {
    lines = ["   No chain is shown, because \(reason)."]
  }

  fileprivate init(_ survival: Survival, directory: String?) {
    (cause, isShared) = (survival.cause, survival.isShared)
    let format = TextFormat(usesColor: false)
    lines = format.drawing(of: survival.finding, from: directory)
    if let tail = survival.tail {
      lines += ["   and from the cycle:"] + format.drawing(of: tail, from: directory)
    }
    lines.append("   fix: " + survival.finding.fix.asPlainText)
  }

  /// Has a helper look at this process, and returns one explanation for each object.
  static func all(for objects: [TrackedObject.ID]) -> [Explanation] {
    let seconds = Environment["MORTAL_LOOK_SECONDS"].flatMap { Int($0) }
    do {
      let answer = try Helper.ask(
        Array(JSONEncoder().encode(objects)),
        within: .seconds(min(max(1, seconds ?? 60), 86_400)))
      let all = try? JSONDecoder().decode([Explanation].self, from: Data(answer))
      guard let all, all.count == objects.count else { throw Helper.Failure.crashed }
      return all
    } catch {
      return objects.map { _ in Explanation(missingBecause: "\(error)") }
    }
  }
}

/// What the program runs instead of `main` when it is started as a helper.
@_cdecl("mortal_helper_main")
package func explainSurvivors() {
  Helper.serve { question, asker in
    let objects = try? JSONDecoder().decode([TrackedObject.ID].self, from: Data(question))
    let addresses = objects?.map(\.address) ?? []
    var all: [Explanation]
    do {
      let snapshot = try HeapSnapshot(of: FrozenProcess.copy(ofRunning: asker).copy)
      let (survivals, directory) = (snapshot.survivals(at: Set(addresses)), Path.currentDirectory)
      all = addresses.map { address in
        survivals[address].map { Explanation($0, directory: directory) }
          ?? Explanation(missingBecause: "the object was not found among the allocator's blocks")
      }
    } catch {
      let reason =
        if case CaptureError.notPermitted = error {
          "a sandbox or kernel.yama.ptrace_scope above 1 forbids reading this process"
        } else {
          "this process could not be read: \("\(error)".split(separator: ". ").first ?? "")"
        }
      all = addresses.map { _ in Explanation(missingBecause: reason) }
    }
    return Array((try? JSONEncoder().encode(all)) ?? Data())
  }
}
