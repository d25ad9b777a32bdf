import MortalHeapGraph
import MortalHeapReader
import MortalImage
import MortalLinux

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// What a program asks its helper about its own heap.
struct HeapQuestion: Codable, Sendable {
  /// The objects to explain, unless the answer excuses them.
  var samples = Set<TrackedObject.ID>()
  /// Objects that were tracked by name, and so may not pass as shared.
  var roots = Set<TrackedObject.ID>()
  var parts = Set<TrackedObject.ID>()
  /// Finished test cases, which XCTest keeps. The heap is judged as if they were gone.
  var testCases = Set<TrackedObject.ID>()

  mutating func merge(_ other: HeapQuestion) {
    samples.formUnion(other.samples)
    roots.formUnion(other.roots)
    parts.formUnion(other.parts)
    testCases.formUnion(other.testCases)
  }

  /// Has a helper look at this process.
  func ask() -> HeapAnswer {
    let seconds = ProcessInfo.processInfo.environment["MORTAL_LOOK_SECONDS"].flatMap { Int($0) }
    do {
      let reply = try Helper.ask(
        Array(JSONEncoder().encode(self)), within: .seconds(min(max(1, seconds ?? 60), 86_400)))
      guard let answer = try? JSONDecoder().decode(HeapAnswer.self, from: Data(reply)) else {
        throw Helper.Failure.crashed
      }
      return answer
    } catch {
      return HeapAnswer(to: self, missingBecause: "\(error)")
    }
  }
}

/// What the helper found.
struct HeapAnswer: Codable, Sendable {
  /// The parts that a global holds through constants alone.
  var shared = Set<TrackedObject.ID>()
  /// The objects that would be freed if the test cases were.
  var freed = Set<TrackedObject.ID>()
  var explanations: [TrackedObject.ID: Explanation] = [:]
}

extension HeapAnswer {
  fileprivate init(to question: HeapQuestion, missingBecause reason: String) {
    for sample in question.samples { explanations[sample] = Explanation(missingBecause: reason) }
  }

  fileprivate init(to question: HeapQuestion, about process: FrozenProcess) throws {
    let (heap, freedAddresses) = try HeapSnapshot(of: process)
      .imaginingRelease(of: Set(question.testCases.map(\.address)))
    freed = question.roots.union(question.parts).filter { freedAddresses.contains($0.address) }

    let parts = question.parts.subtracting(freed)
    let sharedAddresses = heap.sharedObjects(
      among: Set(parts.map(\.address)), isConstant: ConstantGlobals(of: process).contains)
    // The optimiser puts the object of a simple constant into the program's own image.
    shared = parts.filter { part in
      sharedAddresses.contains(part.address)
        || process.images.contains { $0.range.contains(part.address) }
    }

    let samples = question.samples.subtracting(freed).subtracting(
      shared.subtracting(question.roots))
    let survivals = heap.survivals(at: Set(samples.map(\.address)))
    let directory = FileManager.default.currentDirectoryPath
    for sample in samples {
      explanations[sample] =
        survivals[sample.address].map { Explanation($0, directory: directory) }
        ?? Explanation(missingBecause: "the object was not found among the allocator's blocks")
    }
  }
}

/// What the program runs instead of `main` when it is started as a helper.
@_cdecl("mortal_helper_main")
package func explainSurvivors() {
  Helper.serve { request, asker in
    guard let question = try? JSONDecoder().decode(HeapQuestion.self, from: Data(request)) else {
      return []
    }
    let answer: HeapAnswer
    do {
      answer = try HeapAnswer(to: question, about: FrozenProcess.copy(ofRunning: asker).copy)
    } catch CaptureError.notPermitted {
      let reason = "a sandbox or kernel.yama.ptrace_scope above 1 forbids reading this process"
      answer = HeapAnswer(to: question, missingBecause: reason)
    } catch {
      // The cure that follows the first sentence is for users of the command.
      let detail = "\(error)".split(separator: ". ").first ?? ""
      answer = HeapAnswer(to: question, missingBecause: "this process could not be read: \(detail)")
    }
    return Array((try? JSONEncoder().encode(answer)) ?? Data())
  }
}
