import MortalLinux
import MortalSystem

/// What happens when mortal runs out of memory: it ends first, and says why.
enum Exhaustion {
  private static let message =
    "mortal ran out of memory, or was killed; no process that it looked at was harmed. "
    + "Raise the memory limit, or write a core file with `gcore` and read it on a larger machine"

  /// Covers an allocation that fails, as under `ulimit -v`.
  static func reportFailedAllocations() {
    CurrentProcess.reportExhaustion(
      with: Console.progressEraser + Console.format.render(error: message) + "\n",
      status: ExitStatus.couldNotLook.rawValue)
  }

  /// Also covers being killed by the kernel. What came before this call is done twice.
  static func prepareToLook() {
    MemoryLimits.volunteerToBeKilled()
    CurrentProcess.continueInChild()
  }
}
