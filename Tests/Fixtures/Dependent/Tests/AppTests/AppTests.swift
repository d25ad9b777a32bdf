import MortalTesting
import Testing

@Test(.noLeaks) func anObjectIsFreed() {
  final class Screen {}
  trackForLeaks(Screen())
}
